# Random programs against a serial model. SLUICE_TEST_BACKEND names the backend whose devices join the TBB one.
sluice_add_test_program(random-programs random_test.cpp)
foreach(backend opencl cuda)
  if(TARGET sluice-${backend})
    add_dependencies(random-programs sluice-${backend})
  endif()
endforeach()

function(add_random_programs label name)
  add_test(NAME ${label}.random_programs_match_a_serial_model${name} COMMAND random-programs)
  set_tests_properties(${label}.random_programs_match_a_serial_model${name} PROPERTIES LABELS ${label}
    TIMEOUT 300 ENVIRONMENT "SLUICE_TEST_BACKEND=${label};${ARGN}" SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
endfunction()

# Room for three of the programs' buffers, which is what one command can need.
set(cramped SLUICE_DEVICE_MEMORY=12K)

add_random_programs(tbb "")
add_random_programs(opencl "")
add_random_programs(opencl _on_a_discrete_device SLUICE_OPENCL_DISCRETE=1)
add_random_programs(opencl _under_eviction SLUICE_OPENCL_DISCRETE=1 ${cramped})
add_random_programs(cuda "")
add_random_programs(cuda _under_eviction ${cramped})
if(SLUICE_LEVEL_ZERO_ENVIRONMENT)
  add_dependencies(random-programs ${SLUICE_LEVEL_ZERO_TARGETS})
  sluice_compile_spirv(random-programs blend.cl)
  add_random_programs(level_zero "" ${SLUICE_LEVEL_ZERO_ENVIRONMENT})
  add_random_programs(level_zero _under_eviction ${SLUICE_LEVEL_ZERO_ENVIRONMENT} ${cramped})
else()
  sluice_skip_test(level_zero.random_programs_match_a_serial_model "${SLUICE_LEVEL_ZERO_MISSING}")
endif()
