add_test(NAME docs.every_link_leads_somewhere COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/links.py ${PROJECT_SOURCE_DIR})

sluice_can_build_device_code(device_code)
find_program(SLUICE_MPICXX mpicxx.openmpi)
if(NOT device_code OR SLUICE_SANITIZER OR NOT SLUICE_MPICXX)
  sluice_skip_test(docs.pages_can_be_followed "needs sluice-c++, Open MPI, and a build without sanitizers")
  return()
endif()

# Level Zero's test driver, where there is one, is the reader's GPU.
function(add_page_test name page)
  add_test(NAME docs.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/follow.py ${PROJECT_SOURCE_DIR}/${page} ${ARGN})
  set_tests_properties(docs.${name} PROPERTIES TIMEOUT 600 RESOURCE_LOCK mpi
    ENVIRONMENT "SLUICE_CLANG=${SLUICE_CLANG};SLUICE_TARGETS=spir64;${SLUICE_LEVEL_ZERO_ENVIRONMENT};${SLUICE_MPI_ENVIRONMENT}"
    ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endfunction()

add_page_test(the_readmes_programs_run README.md ${PROJECT_SOURCE_DIR}/examples/diagnosis/wrong.cpp)
add_page_test(the_tutorial_works_to_its_end docs/tutorial.md)
