find_package(Boost REQUIRED CONFIG)
find_package(cereal REQUIRED)
find_library(ADOLC_LIBRARY adolc REQUIRED)

add_executable(benchmark_width main.cpp peers.cpp)
set_target_properties(benchmark_width PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
target_include_directories(benchmark_width PRIVATE ..)
target_link_libraries(benchmark_width PRIVATE hamopt::hamopt ensmallen)

foreach(vector VectorXd VectorXf Vector3d Vector3f)
  set(part width_${vector})
  add_library(${part} OBJECT updates.cpp gradients.cpp flows.cpp checkpoints.cpp)
  target_compile_definitions(${part} PRIVATE WIDTH_VECTOR=Eigen::${vector})
  target_include_directories(${part} PRIVATE ..)
  target_link_libraries(${part} PUBLIC hamopt::hamopt Boost::headers cereal::cereal Ceres::ceres
                                       ${ADOLC_LIBRARY})
  target_link_libraries(benchmark_width PRIVATE ${part})
  set_target_properties(${part} PROPERTIES UNITY_BUILD "${HAMOPT_MERGE_TESTS}")
endforeach()
# The linter need not read the same files four times.
set_target_properties(width_VectorXf width_Vector3d width_Vector3f PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
