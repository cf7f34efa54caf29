find_package(CLI11 REQUIRED)
find_package(LibCSV REQUIRED)
find_package(Boost QUIET CONFIG)
find_package(cereal QUIET)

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
if(NOT Boost_FOUND OR NOT cereal_FOUND)
  message(STATUS "Leaving out calibrate, which needs cereal and Boost's headers")
  list(FILTER sources EXCLUDE REGEX "/calibrate\\.cpp$")
endif()
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE example_support)
  add_dependencies(examples ${name})
endforeach()

if(TARGET explore)
  target_link_libraries(explore PRIVATE Boost::headers)
endif()

if(TARGET calibrate)
  target_link_libraries(calibrate PRIVATE Boost::headers cereal::cereal)
endif()

# Their problems are tiny, and -O1 compiles far sooner than -O3.
foreach(name IN ITEMS calibrate cantilever cluster explore lasso_path likelihood plot_trace)
  if(TARGET ${name})
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endforeach()

add_subdirectory(mpi)
