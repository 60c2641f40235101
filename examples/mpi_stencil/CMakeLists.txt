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

# Open MPI's settings for a test: this machine alone, over shared memory and loopback, with more ranks than
# cores, as any user. What it never frees is not a leak of ours.
set(environment
  OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
  OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ASAN_OPTIONS=detect_leaks=0)
foreach(ranks 1 2 4)
  set(test example.mpi_stencil_on_${ranks}_ranks_equals_the_serial_result)
  add_test(NAME ${test} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:mpi-stencil>)
  set_tests_properties(${test} PROPERTIES ENVIRONMENT "${environment}" RESOURCE_LOCK mpi TIMEOUT 120
    PASS_REGULAR_EXPRESSION "${ranks} ranks?: the result equals" FAIL_REGULAR_EXPRESSION "non-zero|signal")
endforeach()
