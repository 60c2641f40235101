# Open MPI's settings for a test: this machine alone, over shared memory and loopback, with more ranks than
# cores, as any user. What it never frees is not a leak of ours.
set(SLUICE_MPI_ENVIRONMENT
  OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
  OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ASAN_OPTIONS=detect_leaks=0 CACHE INTERNAL "")

function(sluice_add_mpi_test name ranks program)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} ${program})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${SLUICE_MPI_ENVIRONMENT}" RESOURCE_LOCK mpi TIMEOUT 120)
endfunction()

sluice_add_subdirectories()
