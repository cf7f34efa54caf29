# For scripts/lint. clang-tidy spends its time in Eigen's headers, once for each translation unit, so
# it reads several programs as one. The result is never built.
include(merge_sources)

function(lint_together name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL)
  foreach(program IN LISTS ARGN)
    get_target_property(folder ${program} SOURCE_DIR)
    get_target_property(source ${program} SOURCES)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    cmake_path(GET source PARENT_PATH folder)
    target_sources(${name} PRIVATE ${source})
    target_include_directories(${name} PRIVATE ${folder}
                               $<TARGET_PROPERTY:${program},INCLUDE_DIRECTORIES>)
    target_compile_definitions(${name} PRIVATE $<TARGET_PROPERTY:${program},COMPILE_DEFINITIONS>)
    set_target_properties(${program} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endforeach()
  # Within a namespace, main is an ordinary function.
  target_compile_options(${name} PRIVATE -Wno-return-type)
  target_link_libraries(${name} PRIVATE hamopt::hamopt MPI::MPI_CXX)
  merge_sources(${name})
endfunction()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
get_target_property(example_programs examples MANUALLY_ADDED_DEPENDENCIES)
list(REMOVE_ITEM example_programs explore)  # It opens a namespace of its headers.
lint_together(lint_examples ${example_programs} elliptic)
lint_together(lint_benchmarks benchmark_bounded benchmark_parallel benchmark_race benchmark_scaling
              benchmark_trust)
