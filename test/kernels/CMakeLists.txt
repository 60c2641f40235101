# One suite, from the same sources: built by the project's compiler for the TBB device, and by sluice-c++ for
# every device.
set(suite launch_test.cpp group_test.cpp reduction_test.cpp language_test.cpp math_test.cpp
  extension_test.cpp)

sluice_add_test_program(host-kernel-test INTERNALS ${suite} host_test.cpp)
target_link_libraries(host-kernel-test PRIVATE TBB::tbb)
sluice_discover_tests(host-kernel-test LABEL scheduler ENVIRONMENT ONEAPI_DEVICE_SELECTOR=tbb:*)

sluice_can_build_device_code(device_code)
if(NOT device_code OR SLUICE_SANITIZER)
  sluice_skip_test(device_kernels "needs clang 22, and a build without sanitizers")
  return()
endif()

sluice_add_test_program(device-kernel-test ${suite} attribute_test.cpp identity_test.cpp translation_test.cpp
  library_test.cpp assertion_test.cpp)
# A file with attributes takes another way through sluice-c++, and the rest of the suite is for the usual one.
set_source_files_properties(attribute_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_sycl_to_target(TARGET device-kernel-test)
# The least that makes vector code for the TBB device.
target_compile_options(device-kernel-test PRIVATE -O1)
# Devices would not take all of its kernels.
sluice_add_test_program(vector-kernel-test vector_test.cpp)
add_sycl_to_target(TARGET vector-kernel-test)
target_compile_options(vector-kernel-test PRIVATE -O2 -fsycl-targets=native_cpu)
sluice_discover_tests(vector-kernel-test LABEL tbb ENVIRONMENT ONEAPI_DEVICE_SELECTOR=tbb:*)
# For the validators in test/compiler.
get_target_property(launcher device-kernel-test CXX_COMPILER_LAUNCHER)
set_property(TARGET device-kernel-test PROPERTY CXX_COMPILER_LAUNCHER
  ${CMAKE_COMMAND} -E env SLUICE_DUMP_DEVICE_CODE=${CMAKE_CURRENT_BINARY_DIR}/device-code ${launcher})

# One process for each device, since the driver's compiler takes longer than the tests.
function(add_device_suite name backend)
  if(TARGET sluice-${backend})
    add_dependencies(device-kernel-test sluice-${backend})
  endif()
  add_test(NAME ${name} COMMAND device-kernel-test)
  set_tests_properties(${name} PROPERTIES LABELS ${backend} TIMEOUT 600
    ENVIRONMENT "ONEAPI_DEVICE_SELECTOR=${backend}:*;${ARGN}" SKIP_REGULAR_EXPRESSION "matches no device here")
endfunction()

# This is the host pass's code, in which a failed assertion aborts.
add_device_suite(tbb.kernel_suite_on_fibers tbb SLUICE_TBB_VECTOR_BITS=0 GTEST_FILTER=-Assertions.*)
foreach(bits 128 256 512)
  add_device_suite(tbb.kernel_suite_in_vectors_of_${bits}_bits tbb SLUICE_TBB_VECTOR_BITS=${bits})
endforeach()
add_device_suite(cuda.kernel_suite cuda)
if(SLUICE_CUDA_ENVIRONMENT)
  add_dependencies(device-kernel-test ${SLUICE_CUDA_TARGETS})
  # Launches, groups and reductions. The test driver lacks instructions that the math library needs.
  set(modelled Ranges* *KnowTheirPlace* NdItems* Barriers* Null* WorkGroups* AWorkGroups* SubGroupsCombine* Joint*
    *Hierarchical* *Reduction* *AreReduced* *IsReduced* AtomicsLose* Stream*)
  list(TRANSFORM modelled PREPEND Kernels.)
  list(JOIN modelled : modelled)
  add_device_suite(cuda_test_driver.kernel_suite cuda ${SLUICE_CUDA_ENVIRONMENT} GTEST_FILTER=${modelled})
endif()
if(SLUICE_SPIRV_OPENCL_ENVIRONMENT)
  add_device_suite(opencl.kernel_suite opencl ${SLUICE_SPIRV_OPENCL_ENVIRONMENT})
  # Only the ids: PoCL, which users never give this form, does not finish compiling its group operations.
  add_device_suite(opencl.launches_in_tuned_form opencl ${SLUICE_SPIRV_OPENCL_ENVIRONMENT} SLUICE_SPIRV_CODE=tuned
    GTEST_FILTER=Kernels.*Ids*:Kernels.Items*:Kernels.NdItems*:Kernels.Ranges*)
else()
  sluice_skip_test(opencl.kernel_suite "${SLUICE_SPIRV_OPENCL_MISSING}")
endif()
if(SLUICE_LEVEL_ZERO_ENVIRONMENT)
  add_dependencies(device-kernel-test ${SLUICE_LEVEL_ZERO_TARGETS})
  add_device_suite(level_zero.kernel_suite level_zero ${SLUICE_LEVEL_ZERO_ENVIRONMENT})
else()
  sluice_skip_test(level_zero.kernel_suite "${SLUICE_LEVEL_ZERO_MISSING}")
endif()
