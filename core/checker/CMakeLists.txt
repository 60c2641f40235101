# The library that sluice-c++ links into a program for -fsanitize=sycl. No other program loads it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(sluice-checker SHARED ${sources})
sluice_private_target(sluice-checker)
target_link_libraries(sluice-checker PRIVATE sluice TBB::tbb Boost::headers ${CMAKE_DL_LIBS})
# Every access of a checked program comes here, so even a build for debugging optimizes it. The program's own
# copies of inline functions are checked code, which the library must not call.
target_compile_options(sluice-checker PRIVATE -O2 -fno-semantic-interposition -ftls-model=initial-exec
  $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread -Wno-array-bounds>)
target_link_options(sluice-checker PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
sluice_export_only(sluice-checker ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(sluice-checker PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 INSTALL_RPATH "$ORIGIN")
install(TARGETS sluice-checker DESTINATION lib)
