# The contract suite: one program, run once for each backend. Its suites are Contract (every backend),
# DeviceContract (all but tbb) and SourceContract (those that compile source text).
sluice_add_test_program(backend-contract INTERNALS contract.cpp memory_test.cpp stream_test.cpp kernel_test.cpp
  cuda_test.cpp ${PROJECT_SOURCE_DIR}/backends/cuda/ptx.cpp)
foreach(backend opencl level_zero cuda)
  if(TARGET sluice-${backend})
    add_dependencies(backend-contract sluice-${backend})
  endif()
endforeach()

set(kernels ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/backend-contract)
configure_file(kernels.cl ${kernels}.cl COPYONLY)
configure_file(kernels.cu ${kernels}.cu COPYONLY)
if(SLUICE_SPIRV_CLANG)
  sluice_compile_spirv(backend-contract kernels.cl)
  add_custom_command(TARGET backend-contract POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy backend-contract.spv ${kernels}.spv)
endif()

sluice_discover_tests(backend-contract LABEL tbb FILTER Contract.*:TbbContract.*
  ENVIRONMENT SLUICE_TEST_BACKEND=tbb)
sluice_discover_tests(backend-contract LABEL opencl FILTER Contract.*:DeviceContract.*:SourceContract.*
  ENVIRONMENT SLUICE_TEST_BACKEND=opencl)
sluice_discover_tests(backend-contract LABEL cuda FILTER Contract.*:DeviceContract.*:SourceContract.*:Cuda*
  ENVIRONMENT SLUICE_TEST_BACKEND=cuda)
if(SLUICE_CUDA_ENVIRONMENT)
  add_dependencies(backend-contract ${SLUICE_CUDA_TARGETS})
  foreach(gpu RANGE 3)
    add_test(NAME cuda_test_driver.contract_on_gpu_${gpu} COMMAND backend-contract --gtest_filter=-Tbb*:Cuda*)
    set_tests_properties(cuda_test_driver.contract_on_gpu_${gpu} PROPERTIES LABELS cuda_test_driver TIMEOUT 300
      ENVIRONMENT "SLUICE_TEST_BACKEND=cuda;SLUICE_TEST_DEVICE=${gpu};${SLUICE_CUDA_ENVIRONMENT}")
  endforeach()
endif()
if(SLUICE_LEVEL_ZERO_ENVIRONMENT)
  add_dependencies(backend-contract ${SLUICE_LEVEL_ZERO_TARGETS})
  sluice_discover_tests(backend-contract LABEL level_zero FILTER Contract.*:DeviceContract.*
    ENVIRONMENT SLUICE_TEST_BACKEND=level_zero ${SLUICE_LEVEL_ZERO_STRICT_ENVIRONMENT})
endif()

# The OpenCL backend's other ways of keeping memory: as a discrete device, and with Intel's USM and SPIR-V.
function(add_opencl_contract name)
  add_test(NAME opencl.${name} COMMAND backend-contract --gtest_filter=Contract.*:DeviceContract.*)
  set_tests_properties(opencl.${name} PROPERTIES LABELS opencl TIMEOUT 300
    ENVIRONMENT "SLUICE_TEST_BACKEND=opencl;${ARGN}" SKIP_REGULAR_EXPRESSION "\\[  PASSED  \\] 0 tests")
endfunction()
add_opencl_contract(contract_as_a_discrete_device SLUICE_OPENCL_DISCRETE=1)
if(SLUICE_SPIRV_OPENCL_ENVIRONMENT)
  add_opencl_contract(contract_with_spirv ${SLUICE_SPIRV_OPENCL_ENVIRONMENT})
  add_opencl_contract(contract_with_spirv_as_a_discrete_device ${SLUICE_SPIRV_OPENCL_ENVIRONMENT}
    SLUICE_OPENCL_DISCRETE=1)

  sluice_add_test_program(opencl-tests INTERNALS opencl_test.cpp)
  target_link_libraries(opencl-tests PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
  target_link_options(opencl-tests PRIVATE LINKER:--export-dynamic-symbol=cl*)
  add_dependencies(opencl-tests sluice-opencl)
  sluice_discover_tests(opencl-tests LABEL opencl
    ENVIRONMENT ${SLUICE_SPIRV_OPENCL_ENVIRONMENT} SLUICE_OPENCL_DISCRETE=1 "POCL_DEVICES=cpu cpu")
else()
  sluice_skip_test(opencl.contract_with_spirv "${SLUICE_SPIRV_OPENCL_MISSING}")
endif()
