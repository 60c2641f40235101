sluice_can_build_device_code(device_code)
if(NOT device_code OR SLUICE_SANITIZER)
  sluice_skip_test(checker "needs clang 22 and its LLVM's headers, and a build without sanitizers")
  return()
endif()

foreach(check reports_mistakes_and_passes_corrections reports_the_same_when_optimized agrees_with_a_serial_model)
  add_test(NAME checker.${check} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.py ${check} $<TARGET_FILE:sluice-c++>
    $<TARGET_LINKER_FILE:TBB::tbb> $<TARGET_PROPERTY:TBB::tbb,INTERFACE_INCLUDE_DIRECTORIES>)
  set_tests_properties(checker.${check} PROPERTIES TIMEOUT 600 ENVIRONMENT "SLUICE_CLANG=${SLUICE_CLANG}")
endforeach()
