# The contract suite: one program, run once for each backend. Its suites are Contract (every backend),
# DeviceContract (all but tbb) and SourceContract (those that compile source text).
sluice_add_test_program(backend-contract contract.cpp memory_test.cpp stream_test.cpp kernel_test.cpp
  cuda_test.cpp ${PROJECT_SOURCE_DIR}/backends/cuda/ptx.cpp)
foreach(backend opencl level_zero cuda)
  if(TARGET sluice-${backend})
    add_dependencies(backend-contract sluice-${backend})
  endif()
endforeach()

set(kernels ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/backend-contract)
configure_file(kernels.cl ${kernels}.cl COPYONLY)
configure_file(kernels.cu ${kernels}.cu COPYONLY)
find_program(SLUICE_TEST_CLANG clang-22)
find_program(SLUICE_TEST_LLC llc-22)
if(SLUICE_TEST_CLANG AND SLUICE_TEST_LLC)
  add_custom_command(OUTPUT ${kernels}.spv DEPENDS kernels.cl VERBATIM
    COMMAND ${SLUICE_TEST_CLANG} --target=spirv64 -cl-std=CL1.2 -O1 -c -emit-llvm
      ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl -o kernels.bc
    COMMAND ${SLUICE_TEST_LLC} -O0 -mtriple=spirv64v1.2-unknown-unknown -filetype=obj kernels.bc -o ${kernels}.spv)
  target_sources(backend-contract PRIVATE ${kernels}.spv)
endif()

sluice_discover_tests(backend-contract LABEL tbb FILTER Contract.*:TbbContract.*
  ENVIRONMENT SLUICE_TEST_BACKEND=tbb)
sluice_discover_tests(backend-contract LABEL opencl FILTER Contract.*:DeviceContract.*:SourceContract.*
  ENVIRONMENT SLUICE_TEST_BACKEND=opencl)
sluice_discover_tests(backend-contract LABEL cuda FILTER Contract.*:DeviceContract.*:SourceContract.*:Cuda*
  ENVIRONMENT SLUICE_TEST_BACKEND=cuda)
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
if(SLUICE_SPIRV_OPENCL)
  add_opencl_contract(contract_with_spirv OCL_ICD_VENDORS=${SLUICE_SPIRV_OPENCL})
  add_opencl_contract(contract_with_spirv_as_a_discrete_device OCL_ICD_VENDORS=${SLUICE_SPIRV_OPENCL}
    SLUICE_OPENCL_DISCRETE=1)
else()
  sluice_skip_test(opencl.contract_with_spirv "SLUICE_SPIRV_OPENCL names no OpenCL driver that takes SPIR-V")
endif()
