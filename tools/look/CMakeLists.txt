add_executable(rawdev-look ${CMAKE_CURRENT_LIST_DIR}/look.c)
target_link_libraries(rawdev-look PRIVATE rawdev_objects rawdev_test_support)
