# Provides Eigen3::Eigen, both to this build and to users of the installed package.
if(NOT TARGET Eigen3::Eigen)
  # No version is asked for: no one request is accepted by both Eigen 3.4 and Eigen 5.
  find_package(Eigen3 REQUIRED NO_MODULE)
  if(Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "hamopt needs Eigen 3.4 or later; ${Eigen3_DIR} has ${Eigen3_VERSION}.")
  endif()
endif()
