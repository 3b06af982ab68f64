add_executable(rawdev-score ${CMAKE_CURRENT_LIST_DIR}/score.c)
target_link_libraries(rawdev-score PRIVATE rawdev_objects rawdev_test_support)
