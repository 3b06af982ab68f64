add_executable(rawdev-scene ${CMAKE_CURRENT_LIST_DIR}/scene.c)
target_link_libraries(rawdev-scene PRIVATE rawdev_test_support)
