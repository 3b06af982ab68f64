# Development tools. Each folder with a CMakeLists.txt is one.
if(TARGET rawdev_test_support)
  file(GLOB tool_lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*/CMakeLists.txt)
  list(FILTER tool_lists EXCLUDE REGEX "/cli/CMakeLists.txt$")
  foreach(file IN LISTS tool_lists)
    include(${file})
  endforeach()
endif()
