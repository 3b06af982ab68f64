include(GNUInstallDirs)

set(cli ${CMAKE_CURRENT_LIST_DIR})
file(GLOB cli_sources CONFIGURE_DEPENDS ${cli}/*.c)
add_executable(rawdev EXCLUDE_FROM_ALL ${cli_sources})
target_link_libraries(rawdev PRIVATE rawdev_static Threads::Threads)
install(TARGETS rawdev RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR} OPTIONAL)
