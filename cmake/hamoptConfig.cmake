include("${CMAKE_CURRENT_LIST_DIR}/hamoptEigen.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/hamoptTargets.cmake")
