set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND OR NOT MPIEXEC_EXECUTABLE)
  sluice_skip_test(example.mpi_stencil "MPI was not found")
  return()
endif()

add_executable(mpi-stencil mpi_stencil.cpp)
sluice_warnings(mpi-stencil)
target_link_libraries(mpi-stencil PRIVATE MPI::MPI_CXX)
add_sycl_to_target(TARGET mpi-stencil)

foreach(ranks 1 2 4)
  set(test example.mpi_stencil_on_${ranks}_ranks_equals_the_serial_result)
  sluice_add_mpi_test(${test} ${ranks} $<TARGET_FILE:mpi-stencil>)
  set_tests_properties(${test} PROPERTIES
    PASS_REGULAR_EXPRESSION "${ranks} ranks?: the result equals" FAIL_REGULAR_EXPRESSION "non-zero|signal")
endforeach()
