# The installed package. Every path in it is relative to the prefix, so the prefix can be moved.

include(CMakePackageConfigHelpers)

set(package_destination lib/cmake/Sluice)
set(generated ${PROJECT_BINARY_DIR}/package)

install(TARGETS sluice EXPORT Sluice LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(EXPORT Sluice NAMESPACE Sluice:: FILE SluiceExports.cmake DESTINATION ${package_destination})

configure_package_config_file(cmake/SluiceConfig.cmake.in ${generated}/SluiceConfig.cmake
  INSTALL_DESTINATION ${package_destination})
write_basic_package_version_file(${generated}/SluiceConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${generated}/SluiceConfig.cmake ${generated}/SluiceConfigVersion.cmake cmake/SluiceAddSycl.cmake
  DESTINATION ${package_destination})

configure_file(cmake/sluice.pc.in ${generated}/sluice.pc @ONLY)
install(FILES ${generated}/sluice.pc DESTINATION lib/pkgconfig)

install(FILES README.md DESTINATION share/doc/sluice)
install(DIRECTORY docs DESTINATION share/doc/sluice)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME sluice)
  set(CPACK_PACKAGE_CONTACT "The Sluice project")
  set(CPACK_PACKAGE_DESCRIPTION
    "Headers, runtime and tools for SYCL programs on CPU cores, OpenCL, Level Zero and CUDA.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-22, g++, libtbb-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pocl-opencl-icd")
  include(CPack)
endif()
