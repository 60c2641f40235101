# A sanitized runtime needs a sanitized application, which is not what these tests build.
if(SLUICE_SANITIZER)
  return()
endif()

function(sluice_package_test form)
  add_test(NAME package.an_application_runs_from_${form}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${form} ${PROJECT_BINARY_DIR} ${ARGN})
  set_tests_properties(package.an_application_runs_from_${form} PROPERTIES
    LABELS package ENVIRONMENT CXX=${CMAKE_CXX_COMPILER} RESOURCE_LOCK install SKIP_RETURN_CODE 77 TIMEOUT 1800)
endfunction()

sluice_package_test(find_package)
sluice_package_test(pkg-config)
sluice_package_test(deb)
# This one compiles the runtime again: `ctest -C slow`.
sluice_package_test(git CONFIGURATIONS slow)
