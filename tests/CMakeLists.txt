find_package(Catch2 REQUIRED)
find_package(Boost REQUIRED CONFIG)
find_package(cereal REQUIRED)
# Only Ceres's header-only Jet is used, so its package, which links much, is not.
find_path(CERES_INCLUDE_DIR ceres/jet.h REQUIRED)
find_path(ADOLC_INCLUDE_DIR adolc/adouble.h)
find_library(ADOLC_LIBRARY adolc)

option(HAMOPT_MERGE_TESTS "Compile test files together: a faster full build, slower edits" OFF)
include(merge_sources)

# Eigen's assertions stay on in every build type. -O1 compiles far sooner than -O3.
add_compile_options(-UNDEBUG $<$<CONFIG:Release>:-O1>)
add_compile_definitions(HAMOPT_DATA_DIR="${PROJECT_SOURCE_DIR}/examples/data")
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

add_library(catch_main OBJECT support/catch_main.cpp)
target_link_libraries(catch_main PUBLIC Catch2::Catch2)

# One program from every *.cpp in a folder, and one ctest test for each file, to run in parallel.
function(add_catch_program target folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${target} ${sources})
  target_include_directories(${target} PRIVATE ${folder})
  target_link_libraries(${target} PRIVATE catch_main ${ARGN})
  target_precompile_headers(${target} PRIVATE <Eigen/Dense> support/catch.hpp)
  if(HAMOPT_MERGE_TESTS)
    merge_sources(${target})
  endif()
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_test(NAME ${name} COMMAND ${target} --filenames-as-tags "[#${name}]")
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "No tests ran")
  endforeach()
endfunction()

add_catch_program(hamopt_tests . hamopt::hamopt Boost::headers cereal::cereal)
target_include_directories(hamopt_tests SYSTEM PRIVATE ${CERES_INCLUDE_DIR})
if(ADOLC_INCLUDE_DIR AND ADOLC_LIBRARY)
  target_include_directories(hamopt_tests SYSTEM PRIVATE ${ADOLC_INCLUDE_DIR})
  target_link_libraries(hamopt_tests PRIVATE ${ADOLC_LIBRARY})
  target_compile_definitions(hamopt_tests PRIVATE HAMOPT_TEST_REVERSE_MODE)
else()
  message(STATUS "Leaving out the tests of reverse mode, which needs ADOL-C")
endif()

if(TARGET example_support)
  add_catch_program(example_tests examples example_support)
  target_compile_definitions(example_tests PRIVATE
                             HAMOPT_EXAMPLES_DIR="$<TARGET_FILE_DIR:logistic_regression>")
  add_dependencies(example_tests examples)
endif()

# Every standalone/*.cpp is a program of its own, without Catch, that passes by returning 0.
file(GLOB standalone_tests CONFIGURE_DEPENDS standalone/*.cpp)
foreach(source IN LISTS standalone_tests)
  cmake_path(GET source STEM name)
  add_executable(standalone_${name} ${source})
  target_link_libraries(standalone_${name} PRIVATE hamopt::hamopt Boost::headers cereal::cereal)
  if(name MATCHES "^no_exceptions")
    target_compile_options(standalone_${name} PRIVATE -fno-exceptions)
  endif()
  if(name STREQUAL "fast_math")
    target_compile_options(standalone_${name} PRIVATE -O3 -ffast-math -fno-finite-math-only)
  endif()
  add_test(NAME standalone_${name} COMMAND standalone_${name})
endforeach()

add_subdirectory(parallel)

# These are compiled by scripts/check-headers, or by scripts/write-fixtures. Here they are linted.
if(HAMOPT_LINT)
  add_library(lint_only OBJECT EXCLUDE_FROM_ALL compile/fixed_sizes.cpp compile/layout.cpp
                                                fixtures/generate.cpp)
  target_link_libraries(lint_only PRIVATE hamopt::hamopt)
  merge_sources(lint_only)
  target_include_directories(lint_only PRIVATE fixtures)
  target_compile_options(lint_only PRIVATE -Wno-return-type)
endif()
