# scripts/benchmark installs the peers, and passes the folder that holds ensmallen as HAMOPT_PEERS.
find_path(ENSMALLEN_INCLUDE_DIR ensmallen.hpp HINTS ${HAMOPT_PEERS}/include REQUIRED)
find_library(OPENBLAS_LIBRARY NAMES openblas libopenblas.so.0 HINTS ${HAMOPT_PEERS}/lib REQUIRED)
add_library(ensmallen INTERFACE)
target_include_directories(ensmallen SYSTEM INTERFACE ${ENSMALLEN_INCLUDE_DIR})
target_compile_definitions(ensmallen INTERFACE ARMA_DONT_USE_WRAPPER ARMA_NO_DEBUG)
target_link_libraries(ensmallen INTERFACE ${OPENBLAS_LIBRARY})

add_executable(benchmark_steps steps.cpp)
target_link_libraries(benchmark_steps PRIVATE hamopt::hamopt ensmallen)

find_package(Ceres REQUIRED)
find_library(LBFGS_LIBRARY lbfgs REQUIRED)
find_library(NLOPT_LIBRARY nlopt REQUIRED)
add_library(solvers STATIC support/solvers.cpp)
target_include_directories(solvers PUBLIC .)
target_link_libraries(solvers PUBLIC example_support Ceres::ceres
                      PRIVATE ensmallen ${LBFGS_LIBRARY} ${NLOPT_LIBRARY})

file(GLOB problems CONFIGURE_DEPENDS race/problems/*.cpp)
add_library(problems STATIC ${problems})
set_target_properties(problems PROPERTIES UNITY_BUILD "${HAMOPT_MERGE_TESTS}")
target_compile_definitions(problems PRIVATE HAMOPT_DATA_DIR="${PROJECT_SOURCE_DIR}/examples/data")
target_link_libraries(problems PUBLIC example_support)

add_executable(benchmark_race race/main.cpp)
target_link_libraries(benchmark_race PRIVATE problems solvers)

add_executable(benchmark_bounded bounded.cpp)
target_include_directories(benchmark_bounded PRIVATE .)
target_link_libraries(benchmark_bounded PRIVATE problems)

add_executable(benchmark_scaling scaling.cpp)
target_link_libraries(benchmark_scaling PRIVATE solvers)

add_executable(benchmark_trust trust.cpp)
target_include_directories(benchmark_trust PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(benchmark_trust PRIVATE solvers)

add_subdirectory(width)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)
add_executable(benchmark_parallel parallel.cpp)
target_include_directories(benchmark_parallel PRIVATE .)
target_link_libraries(benchmark_parallel PRIVATE hamopt::hamopt MPI::MPI_CXX OpenMP::OpenMP_CXX)

find_path(CHOLMOD_INCLUDE_DIR cholmod.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(CHOLMOD_LIBRARY cholmod REQUIRED)
add_executable(benchmark_stiff stiff/main.cpp stiff/peers.cpp)
target_include_directories(benchmark_stiff PRIVATE . ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(benchmark_stiff SYSTEM PRIVATE ${CHOLMOD_INCLUDE_DIR})
# OpenBLAS is linked although nothing here calls it, so that CHOLMOD finds it before a slower BLAS.
target_link_options(benchmark_stiff PRIVATE LINKER:--no-as-needed)
target_link_libraries(benchmark_stiff PRIVATE ${OPENBLAS_LIBRARY} example_support Ceres::ceres
                                              ${CHOLMOD_LIBRARY} ${OpenMP_CXX_LIBRARIES})
