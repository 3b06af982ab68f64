cmake_minimum_required(VERSION 3.20)

file(STRINGS include/rawdev.h version_lines REGEX "^#define RAWDEV_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts . version)
project(rawdev VERSION ${version} LANGUAGES C DESCRIPTION "Raw development engine on OpenCL")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(RAWDEV_TESTS "Build the tests and the development tools" ${top_level})
option(RAWDEV_WERROR "Treat warnings as errors" OFF)
set(RAWDEV_SANITIZE "" CACHE STRING "Sanitizers to build with, as address,undefined")
if(top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wundef -Wvla
                    -Wstrict-prototypes -Wmissing-prototypes -Wcast-qual -Wwrite-strings -Wno-missing-field-initializers
                    $<$<BOOL:${RAWDEV_WERROR}>:-Werror>)
if(RAWDEV_SANITIZE)
  add_compile_options(-fsanitize=${RAWDEV_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
  add_link_options(-fsanitize=${RAWDEV_SANITIZE})
endif()

include(cmake/dependencies.cmake)
include(cmake/library.cmake)
include(tools/cli/CMakeLists.txt)
include(cmake/install.cmake)
include(cmake/package.cmake)

if(RAWDEV_TESTS)
  enable_testing()
  add_subdirectory(tests)
  include(tools/CMakeLists.txt)
  include(tests/fuzz/CMakeLists.txt)
  include(examples/CMakeLists.txt)
endif()
