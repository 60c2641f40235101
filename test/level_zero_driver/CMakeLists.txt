# The Level Zero test driver, and the tests that show what it refuses.
if(NOT SLUICE_LEVEL_ZERO_ENVIRONMENT)
  sluice_skip_test(level_zero.driver "${SLUICE_LEVEL_ZERO_MISSING}")
  set_tests_properties(level_zero.driver PROPERTIES LABELS level_zero)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)

# The loader takes only a driver that exports a getter for every table. Those that no source fills stay empty.
set(definitions)
foreach(api ze zes zet)
  file(STRINGS ${LEVEL_ZERO_INCLUDE_DIR}/level_zero/${api}_ddi.h getters REGEX "^${api}Get.*ProcAddrTable\\($")
  foreach(getter ${getters})
    string(APPEND definitions "__attribute__((weak)) int ${getter}int version, void* table) { return 0; }\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT empty_tables.c CONTENT "${definitions}")
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/empty_tables.c PROPERTIES
  COMPILE_OPTIONS -Wno-unused-parameter)

add_library(level-zero-test-driver MODULE ${sources} ${CMAKE_CURRENT_BINARY_DIR}/empty_tables.c)
sluice_warnings(level-zero-test-driver)
target_compile_features(level-zero-test-driver PRIVATE cxx_std_20)
target_compile_options(level-zero-test-driver PRIVATE -O0)
target_compile_definitions(level-zero-test-driver PRIVATE
  CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS SLUICE_SPIRV_OPENCL="${SLUICE_SPIRV_OPENCL}")
target_include_directories(level-zero-test-driver SYSTEM PRIVATE
  ${LEVEL_ZERO_INCLUDE_DIR} ${OpenCL_INCLUDE_DIRS} ${SPIRV_HEADERS_DIR})
target_link_libraries(level-zero-test-driver PRIVATE ${SPIRV_TOOLS_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
# nodelete: the loader closes its drivers while engines may still run. PoCL brings a SPIRV-Tools of its own.
target_link_options(level-zero-test-driver PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
set_target_properties(level-zero-test-driver PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

sluice_add_test_program(level-zero-tests INTERNALS driver_test.cpp backend_test.cpp)
sluice_compile_spirv(level-zero-tests kernels.cl)
target_include_directories(level-zero-tests SYSTEM PRIVATE ${LEVEL_ZERO_INCLUDE_DIR})
target_link_libraries(level-zero-tests PRIVATE ${LEVEL_ZERO_LOADER})
target_link_options(level-zero-tests PRIVATE LINKER:--export-dynamic-symbol=zeInitDrivers)
add_dependencies(level-zero-tests ${SLUICE_LEVEL_ZERO_TARGETS})
sluice_discover_tests(level-zero-tests LABEL level_zero ENVIRONMENT ${SLUICE_LEVEL_ZERO_STRICT_ENVIRONMENT})
