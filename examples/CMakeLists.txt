add_executable(rawdev-convert ${CMAKE_CURRENT_LIST_DIR}/convert.c)
target_link_libraries(rawdev-convert PRIVATE rawdev::rawdev)

# SDL's test library has the font.
pkg_check_modules(SDL2 QUIET IMPORTED_TARGET sdl2>=2.0.18)
find_library(SDL2_TEST_LIBRARY SDL2_test HINTS ${SDL2_LIBRARY_DIRS})
if(SDL2_FOUND AND SDL2_TEST_LIBRARY)
  file(GLOB viewer_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/viewer/*.c)
  add_executable(rawdev-viewer ${viewer_sources})
  target_link_libraries(rawdev-viewer PRIVATE rawdev::rawdev ${SDL2_TEST_LIBRARY} PkgConfig::SDL2 m)
else()
  message(STATUS "SDL2 is not installed, so the example viewer is not built")
endif()
