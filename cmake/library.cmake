file(GLOB kernel_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/data/kernels/*.cl)
set(embedded ${PROJECT_BINARY_DIR}/generated/kernel_files.c)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/data/kernels -DOUTPUT=${embedded} -P
          ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  DEPENDS ${kernel_files} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  COMMENT "Embedding the kernels")

pkg_check_modules(RAWDEV_EXPAT REQUIRED IMPORTED_TARGET expat)
target_link_libraries(PkgConfig::RAWDEV_DEPS INTERFACE PkgConfig::RAWDEV_EXPAT)
list(APPEND RAWDEV_PACKAGES expat)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.c)
add_library(rawdev_objects OBJECT ${library_sources} ${embedded})
set_target_properties(rawdev_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(rawdev_objects PUBLIC include src data)
target_compile_definitions(rawdev_objects PUBLIC CL_TARGET_OPENCL_VERSION=120 RD_HAS_LENSFUN=${RAWDEV_HAS_LENSFUN})
target_link_libraries(rawdev_objects PUBLIC PkgConfig::RAWDEV_DEPS Threads::Threads m)

add_library(rawdev_static STATIC $<TARGET_OBJECTS:rawdev_objects>)
add_library(rawdev_shared SHARED $<TARGET_OBJECTS:rawdev_objects>)
foreach(library rawdev_static rawdev_shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME rawdev)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE PkgConfig::RAWDEV_DEPS Threads::Threads m)
endforeach()
set_target_properties(rawdev_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
