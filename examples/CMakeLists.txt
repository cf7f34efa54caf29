find_package(CLI11 REQUIRED)
find_package(LibCSV REQUIRED)

# The headers that examples share, the table reader among them.
add_library(example_support INTERFACE)
target_include_directories(example_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(example_support INTERFACE hamopt::hamopt CLI11::CLI11 LibCSV::LibCSV)

# Every *.cpp is a program of that name.
add_custom_target(examples)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE example_support)
  add_dependencies(examples ${name})
endforeach()
