# scripts/benchmark installs the peers, and passes the folder that holds ensmallen as HAMOPT_PEERS.
find_path(ENSMALLEN_INCLUDE_DIR ensmallen.hpp HINTS ${HAMOPT_PEERS}/include REQUIRED)
find_library(OPENBLAS_LIBRARY NAMES openblas libopenblas.so.0 HINTS ${HAMOPT_PEERS}/lib REQUIRED)
add_library(ensmallen INTERFACE)
target_include_directories(ensmallen SYSTEM INTERFACE ${ENSMALLEN_INCLUDE_DIR})
target_compile_definitions(ensmallen INTERFACE ARMA_DONT_USE_WRAPPER ARMA_NO_DEBUG)
target_link_libraries(ensmallen INTERFACE ${OPENBLAS_LIBRARY})

add_executable(benchmark_steps steps.cpp)
target_link_libraries(benchmark_steps PRIVATE hamopt::hamopt ensmallen)
