add_executable(first first.cpp)
target_link_libraries(first PRIVATE hamopt::hamopt)
