# The compiler first: add_sycl_to_target needs it, for the benchmarks.
foreach(tool compiler bench checks gdb ls trace)
  add_subdirectory(${tool})
endforeach()
