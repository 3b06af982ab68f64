file(GLOB score_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_executable(rawdev-score ${score_sources})
target_link_libraries(rawdev-score PRIVATE rawdev_objects rawdev_test_support)
