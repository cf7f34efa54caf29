# Installs the headers and what find_package(hamopt) reads. Nothing has to be built first.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/hamopt)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/hamoptConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/hamopt TYPE INCLUDE)
install(TARGETS hamopt EXPORT hamoptTargets)
install(EXPORT hamoptTargets NAMESPACE hamopt:: DESTINATION ${package_dir})
install(FILES cmake/hamoptConfig.cmake cmake/hamoptEigen.cmake
              ${PROJECT_BINARY_DIR}/hamoptConfigVersion.cmake DESTINATION ${package_dir})
install(FILES LICENSE TYPE DOC)
