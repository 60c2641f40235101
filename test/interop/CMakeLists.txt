# One program, run once for each backend: Interop and SourceKernels on the devices, Faults and Extensions on all.
sluice_add_test_program(interop-tests INTERNALS fixture.cpp interop_test.cpp fault_test.cpp extension_test.cpp)
add_dependencies(interop-tests backend-contract)
set(device_suites Interop.*:SourceKernels.*:Faults.*:Extensions.*)

sluice_discover_tests(interop-tests LABEL tbb FILTER Faults.*:Extensions.*:FreeList.* ENVIRONMENT SLUICE_TEST_BACKEND=tbb)

if(TARGET sluice-opencl)
  target_sources(interop-tests PRIVATE opencl_test.cpp)
  target_link_libraries(interop-tests PRIVATE OpenCL::OpenCL)
  sluice_discover_tests(interop-tests LABEL opencl FILTER ${device_suites}:OpenCl*
    ENVIRONMENT SLUICE_TEST_BACKEND=opencl)
  sluice_discover_tests(interop-tests LABEL opencl_discrete FILTER Faults.*:Interop.Native*:SourceKernels.*
    ENVIRONMENT SLUICE_TEST_BACKEND=opencl SLUICE_OPENCL_DISCRETE=1)
else()
  sluice_skip_test(opencl.interop "the OpenCL headers and loader were not found")
endif()

if(SLUICE_LEVEL_ZERO_ENVIRONMENT)
  target_sources(interop-tests PRIVATE level_zero_test.cpp)
  target_include_directories(interop-tests SYSTEM PRIVATE ${LEVEL_ZERO_INCLUDE_DIR})
  target_link_libraries(interop-tests PRIVATE ${LEVEL_ZERO_LOADER})
  sluice_discover_tests(interop-tests LABEL level_zero FILTER ${device_suites}:LevelZero*
    ENVIRONMENT SLUICE_TEST_BACKEND=level_zero ${SLUICE_LEVEL_ZERO_ENVIRONMENT})
else()
  sluice_skip_test(level_zero.interop "${SLUICE_LEVEL_ZERO_MISSING}")
endif()

if(TARGET sluice-cuda)
  target_sources(interop-tests PRIVATE cuda_test.cpp ${PROJECT_SOURCE_DIR}/backends/cuda/driver.cpp)
  target_include_directories(interop-tests SYSTEM PRIVATE ${SLUICE_CUDA_INCLUDE_DIR})
  target_link_libraries(interop-tests PRIVATE ${CMAKE_DL_LIBS})
  sluice_discover_tests(interop-tests LABEL cuda FILTER ${device_suites}:Cuda* ENVIRONMENT SLUICE_TEST_BACKEND=cuda)
  add_test(NAME cuda_test_driver.interop COMMAND interop-tests --gtest_filter=${device_suites}:Cuda*)
  set_tests_properties(cuda_test_driver.interop PROPERTIES LABELS cuda_test_driver TIMEOUT 300
    ENVIRONMENT "SLUICE_TEST_BACKEND=cuda;SLUICE_TEST_GPUS=80;${SLUICE_CUDA_ENVIRONMENT}")
else()
  sluice_skip_test(cuda.interop "the CUDA toolkit's headers were not found")
endif()

set(test tools.the_dangling_accessor_check_flags_mistakes_and_nothing_else)
find_program(SLUICE_CLANG_TIDY clang-tidy-22)
if(SLUICE_CLANG_TIDY)
  add_test(NAME ${test} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_dangling_accessors.sh ${SLUICE_CLANG_TIDY}
    ${PROJECT_SOURCE_DIR}/tools/checks/dangling-accessor.yaml ${CMAKE_CURRENT_SOURCE_DIR}/dangling_accessors.cxx
    -I${PROJECT_SOURCE_DIR}/core/include -I${PROJECT_SOURCE_DIR}/interop/include)
else()
  sluice_skip_test(${test} "clang-tidy-22 was not found")
endif()
