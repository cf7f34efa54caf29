find_package(CLI11 REQUIRED)
find_package(LibCSV REQUIRED)
find_package(Boost QUIET CONFIG)

# The headers that examples share, the table reader among them.
add_library(example_support INTERFACE)
target_include_directories(example_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(example_support INTERFACE hamopt::hamopt CLI11::CLI11 LibCSV::LibCSV)

# Every *.cpp is a program of that name.
add_custom_target(examples)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(NOT Boost_FOUND)
  message(STATUS "Leaving out the explorer, which needs Boost's headers")
  list(FILTER sources EXCLUDE REGEX "/explore\\.cpp$")
endif()
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE example_support)
  add_dependencies(examples ${name})
endforeach()

if(TARGET explore)
  target_link_libraries(explore PRIVATE Boost::headers)
  # Its problems are tiny, and -O1 compiles far sooner than -O3.
  target_compile_options(explore PRIVATE $<$<CONFIG:Release>:-O1>)
endif()
