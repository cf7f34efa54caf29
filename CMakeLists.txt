cmake_minimum_required(VERSION 3.21)
project(
  hamopt
  VERSION 0.4.0
  DESCRIPTION "Hamiltonian descent and other optimizers on Eigen"
  LANGUAGES CXX)

include(GNUInstallDirs)
include(cmake/hamoptEigen.cmake)

add_library(hamopt INTERFACE)
add_library(hamopt::hamopt ALIAS hamopt)
target_include_directories(hamopt INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(hamopt INTERFACE cxx_std_20)
target_link_libraries(hamopt INTERFACE Eigen3::Eigen)

option(HAMOPT_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})
if(HAMOPT_INSTALL)
  include(cmake/install.cmake)
endif()

# A parent project gets the library alone, whatever its own BUILD_TESTING says.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

option(BUILD_TESTING "Build the tests" ON)
set(HAMOPT_EXAMPLES "" CACHE STRING "Build the examples: ON, OFF, or empty to follow BUILD_TESTING")
option(HAMOPT_BENCHMARKS "Build the benchmarks" OFF)
option(HAMOPT_LINT "Merge the programs for scripts/lint" OFF)

include(cmake/development.cmake)

if(HAMOPT_EXAMPLES OR (HAMOPT_EXAMPLES STREQUAL "" AND BUILD_TESTING))
  add_subdirectory(examples)
endif()
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(HAMOPT_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(HAMOPT_LINT)
  include(cmake/lint.cmake)
endif()
