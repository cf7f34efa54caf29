# The tests labelled `threads` and `mpi`, for whichever of OpenMP and MPI is installed.
add_custom_target(parallel_tests)

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  add_executable(thread_tests threads.cpp)
  target_link_libraries(thread_tests PRIVATE catch_main hamopt::hamopt OpenMP::OpenMP_CXX)
  add_dependencies(parallel_tests thread_tests)
  add_test(NAME threads COMMAND thread_tests)
  set_tests_properties(threads PROPERTIES LABELS threads ENVIRONMENT OMP_WAIT_POLICY=passive)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_executable(rank_tests ranks.cpp)
  target_link_libraries(rank_tests PRIVATE catch_main hamopt::hamopt MPI::MPI_CXX Boost::headers
                                           cereal::cereal)
  add_dependencies(parallel_tests rank_tests)

  # For Open MPI: any user, more ranks than cores, and shared memory only. It leaks at exit.
  set(environment
      OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
      OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
      OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1 ASAN_OPTIONS=detect_leaks=0)
  function(add_mpi_test name ranks program)
    add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                  $<TARGET_FILE:${program}>)
    set_tests_properties(${name} PROPERTIES LABELS mpi ENVIRONMENT "${environment}" TIMEOUT 300
                                            RUN_SERIAL ON)
  endfunction()
  foreach(ranks 1 2 4)
    add_mpi_test(ranks_${ranks} ${ranks} rank_tests)
  endforeach()
  if(TARGET elliptic)
    add_dependencies(parallel_tests elliptic)
    add_mpi_test(elliptic_example 3 elliptic)
    # The grid's own error is of the order of h^2.
    set_tests_properties(elliptic_example PROPERTIES PASS_REGULAR_EXPRESSION
                                                     "converged after.*largest error 0.0001[0-9]")
  endif()
endif()
