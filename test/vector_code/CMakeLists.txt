sluice_can_build_device_code(device_code)
if(NOT device_code OR SLUICE_SANITIZER)
  sluice_skip_test(vector_code "needs clang 22 and its LLVM's headers, and a build without sanitizers")
  return()
endif()

foreach(check is_a_device_pass_at_every_level takes_code_for_other_devices
              tells_a_missing_branch_from_a_missing_return falls_back_and_says_why
              weighs_scattered_stores_against_arithmetic links_external_functions names_kernels_and_lines)
  add_test(NAME vector_code.${check} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${check} $<TARGET_FILE:sluice-c++>)
  list(APPEND tests vector_code.${check})
endforeach()
add_test(NAME vector_code.agrees_with_fibers_on_random_kernels
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/random_kernels.py $<TARGET_FILE:sluice-c++>)
set_tests_properties(${tests} vector_code.agrees_with_fibers_on_random_kernels PROPERTIES TIMEOUT 600
  ENVIRONMENT "SLUICE_CLANG=${SLUICE_CLANG};ONEAPI_DEVICE_SELECTOR=tbb:*")
