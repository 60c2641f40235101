# The stored description is of an ordinary build by g++ for x86-64.
if(SLUICE_SANITIZER OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  return()
endif()

add_library(shared-structures MODULE structures.cpp)
sluice_warnings(shared-structures)
target_link_libraries(shared-structures PRIVATE sluice TBB::tbb)
target_compile_options(shared-structures PRIVATE -O0 -g -femit-class-debug-always)
sluice_export_only(shared-structures ${CMAKE_CURRENT_SOURCE_DIR}/structures.map)

foreach(check is_as_described has_nothing_of_its_dependencies_or_lower_layers has_all_that_the_headers_declare
    uses_nothing_of_the_applications_spdlog refuses_a_plugin_of_another_version refuses_a_program_with_newer_structures)
  add_test(NAME interface.${check} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${check} ${PROJECT_BINARY_DIR} ${SLUICE_CLANG})
  set_tests_properties(interface.${check} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
