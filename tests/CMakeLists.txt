find_package(Catch2 REQUIRED)
find_package(Boost REQUIRED CONFIG)
find_package(cereal REQUIRED)

# Eigen's assertions stay on in every build type. -O1 compiles far sooner than -O3.
add_compile_options(-UNDEBUG $<$<CONFIG:Release>:-O1>)
add_compile_definitions(HAMOPT_DATA_DIR="${PROJECT_SOURCE_DIR}/examples/data")
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

add_library(catch_main OBJECT support/catch_main.cpp)
target_link_libraries(catch_main PUBLIC Catch2::Catch2)

# Every tests/*.cpp goes into one program. CI compiles several of them as one translation unit,
# so a file keeps its helpers in a namespace named after it, and defines no macro before an include.
file(GLOB library_tests CONFIGURE_DEPENDS *.cpp)
add_executable(hamopt_tests ${library_tests})
target_link_libraries(hamopt_tests PRIVATE hamopt::hamopt catch_main Boost::headers cereal::cereal)
target_precompile_headers(hamopt_tests PRIVATE <Eigen/Dense> support/catch.hpp)
add_test(NAME library COMMAND hamopt_tests)

# Every standalone/*.cpp is a program of its own, without Catch, that passes by returning 0.
file(GLOB standalone_tests CONFIGURE_DEPENDS standalone/*.cpp)
foreach(source IN LISTS standalone_tests)
  cmake_path(GET source STEM name)
  add_executable(standalone_${name} ${source})
  target_link_libraries(standalone_${name} PRIVATE hamopt::hamopt)
  if(name MATCHES "^no_exceptions")
    target_compile_options(standalone_${name} PRIVATE -fno-exceptions)
  endif()
  add_test(NAME ${name} COMMAND standalone_${name})
endforeach()
