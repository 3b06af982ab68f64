file(GLOB bench_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_executable(rawdev-bench ${bench_sources})
target_link_libraries(rawdev-bench PRIVATE rawdev_objects rawdev_test_support)
add_dependencies(rawdev-bench rawdev)
