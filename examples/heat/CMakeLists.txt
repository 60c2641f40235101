# With device code where clang can compile it: one C++ kernel for every device.
add_executable(heat heat.cpp)
sluice_warnings(heat)
add_sycl_to_target(TARGET heat)

# Without: OpenCL C and CUDA C++ for the devices other than TBB's.
sluice_add_example(heat-plain heat.cpp)

foreach(program heat heat-plain)
  add_test(NAME example.${program}_matches_the_exact_solution COMMAND ${program} 301 60)
endforeach()
