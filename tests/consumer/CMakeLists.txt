# Someone else's project, built by tools/test-consumer.sh: against an installed rawdev, or with -DRAWDEV_GIT=URL.
cmake_minimum_required(VERSION 3.20)
project(consumer LANGUAGES C CXX)

if(RAWDEV_GIT)
  include(FetchContent)
  FetchContent_Declare(rawdev GIT_REPOSITORY ${RAWDEV_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(rawdev)
else()
  find_package(rawdev 0.1 REQUIRED)
endif()

configure_file(consumer.c consumer.cpp COPYONLY)
foreach(library rawdev static)
  add_executable(c_${library} consumer.c)
  add_executable(cxx_${library} ${PROJECT_BINARY_DIR}/consumer.cpp)
  target_link_libraries(c_${library} PRIVATE rawdev::${library})
  target_link_libraries(cxx_${library} PRIVATE rawdev::${library})
endforeach()
