# Copies the generated table of options into docs/cli.md. With -DCHECK=ON, only fails if it is out of date.
file(READ ${SOURCE}/docs/cli.md page)
file(READ ${GENERATED}/options.md table)
string(REGEX REPLACE "\\| Option \\| Meaning \\|\n(\\|[^\n]*\n)+" "@TABLE@" updated "${page}")
if(NOT updated MATCHES "@TABLE@")
  message(FATAL_ERROR "docs/cli.md has no table of options")
endif()
string(REPLACE "@TABLE@" "${table}" updated "${updated}")

if(NOT CHECK)
  file(WRITE ${SOURCE}/docs/cli.md "${updated}")
elseif(NOT updated STREQUAL page)
  message(FATAL_ERROR "docs/cli.md is out of date: build the target update-cli-docs")
endif()
