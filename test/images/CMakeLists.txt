sluice_add_test_program(image-tests host_test.cpp)
sluice_discover_tests(image-tests LABEL tbb FILTER Image.*)

if(NOT SLUICE_LEVEL_ZERO_ENVIRONMENT)
  sluice_skip_test(images.on_devices "${SLUICE_LEVEL_ZERO_MISSING}")
  return()
endif()
target_sources(image-tests PRIVATE device_test.cpp)
target_compile_definitions(image-tests PRIVATE SLUICE_TEST_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl")
sluice_compile_spirv(image-tests kernels.cl)
add_dependencies(image-tests sluice-opencl ${SLUICE_LEVEL_ZERO_TARGETS})
sluice_discover_tests(image-tests LABEL opencl FILTER DeviceImage.*
  ENVIRONMENT ONEAPI_DEVICE_SELECTOR=opencl:* ${SLUICE_SPIRV_OPENCL_ENVIRONMENT})
sluice_discover_tests(image-tests LABEL level_zero FILTER DeviceImage.*
  ENVIRONMENT ONEAPI_DEVICE_SELECTOR=level_zero:* ${SLUICE_LEVEL_ZERO_ENVIRONMENT})
