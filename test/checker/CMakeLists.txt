if(NOT SLUICE_SANITIZER)
  foreach(check gdb_prints_values address_sanitizer_sees_usm_and_local_memory
                thread_sanitizer_is_silent_with_the_documented_suppressions)
    add_test(NAME checker.${check} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/other_tools.sh ${check} ${PROJECT_SOURCE_DIR}
      $<TARGET_FILE_DIR:sluice> ${CMAKE_CXX_COMPILER})
    set_tests_properties(checker.${check} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77)
  endforeach()
endif()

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
