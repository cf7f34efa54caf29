# A user's project, with tests of its own switched on. The script beside it builds it.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)
include(CTest)

if(ROUTE STREQUAL "find_package")
  find_package(hamopt 0.1 REQUIRED)
elseif(ROUTE STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(hamopt GIT_REPOSITORY ${SOURCE} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(hamopt)
else()
  add_subdirectory(${SOURCE} hamopt)
endif()

if(NOT ROUTE STREQUAL "find_package")
  get_property(folders DIRECTORY ${hamopt_SOURCE_DIR} PROPERTY SUBDIRECTORIES)
  if(folders OR CMAKE_BUILD_TYPE)
    message(FATAL_ERROR "hamopt added folders (${folders}) or a build type (${CMAKE_BUILD_TYPE}).")
  endif()
endif()

add_executable(consumer first.cpp)
target_link_libraries(consumer PRIVATE hamopt::hamopt)
