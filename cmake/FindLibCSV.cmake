# Provides LibCSV::LibCSV. libcsv ships neither a CMake package nor a pkg-config file.
find_path(LibCSV_INCLUDE_DIR csv.h)
find_library(LibCSV_LIBRARY csv)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LibCSV REQUIRED_VARS LibCSV_LIBRARY LibCSV_INCLUDE_DIR)

if(LibCSV_FOUND AND NOT TARGET LibCSV::LibCSV)
  add_library(LibCSV::LibCSV INTERFACE IMPORTED)
  target_include_directories(LibCSV::LibCSV INTERFACE ${LibCSV_INCLUDE_DIR})
  target_link_libraries(LibCSV::LibCSV INTERFACE ${LibCSV_LIBRARY})
endif()
