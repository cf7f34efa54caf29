# Installs the headers and what find_package(hamopt) reads. Nothing has to be built first.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/hamopt)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/hamoptConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/hamopt TYPE INCLUDE)
install(TARGETS hamopt EXPORT hamoptTargets)
install(EXPORT hamoptTargets NAMESPACE hamopt:: DESTINATION ${package_dir})
install(FILES cmake/hamoptConfig.cmake cmake/hamoptEigen.cmake
              ${PROJECT_BINARY_DIR}/hamoptConfigVersion.cmake DESTINATION ${package_dir})
install(FILES LICENSE TYPE DOC)

# `cpack` in the build folder makes a tarball and, where dpkg is at hand, a Debian package.
if(PROJECT_IS_TOP_LEVEL)
  find_program(DPKG dpkg)
  set(CPACK_GENERATOR TGZ)
  if(DPKG)
    list(APPEND CPACK_GENERATOR DEB)
  endif()
  set(CPACK_PACKAGE_FILE_NAME hamopt-${PROJECT_VERSION})
  set(CPACK_PACKAGE_CONTACT "The hamopt authors")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE all)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libeigen3-dev)
  include(CPack)
endif()
