sluice_can_build_device_code(device_code)
if(NOT device_code OR SLUICE_SANITIZER)
  sluice_skip_test(compiler "needs clang 22 and its LLVM's headers, and a build without sanitizers")
  return()
endif()

add_subdirectory(passes)

function(add_compiler_check name)
  add_test(NAME compiler.${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${name} ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER} ${ARGN})
  set_tests_properties(compiler.${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
    ENVIRONMENT "SLUICE_CLANG=${SLUICE_CLANG};${SLUICE_LEVEL_ZERO_ENVIRONMENT}")
endfunction()

# Debian 12's spirv-val refuses valid modules; a newer one comes with the OpenCL implementation.
cmake_path(GET SLUICE_SPIRV_OPENCL PARENT_PATH opencl_libraries)
find_program(SLUICE_NEW_SPIRV_VAL spirv-val PATHS ${opencl_libraries}/../bin NO_DEFAULT_PATH)
find_program(SLUICE_PTXAS ptxas PATHS ENV CUDA_PATH ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)

add_compiler_check(takes_a_compilers_options)
add_compiler_check(refuses_what_a_device_cannot_run)
add_compiler_check(refuses_kernels_that_differ_between_passes)
add_compiler_check(warns_of_doubtful_captures)
add_compiler_check(explains_a_wrong_accessor_or_kernel_briefly)
add_compiler_check(checks_attributes)
add_compiler_check(chooses_a_device_that_runs_its_kernels)
add_compiler_check(takes_what_dpcpp_takes)
add_compiler_check(shows_build_tools_what_device_passes_read)
add_compiler_check(builds_a_project)
add_compiler_check(runs_the_kernels_beside_one_that_the_driver_refuses)
add_compiler_check(makes_valid_spirv ${SLUICE_NEW_SPIRV_VAL})
add_compiler_check(makes_valid_ptx ${SLUICE_PTXAS})
add_compiler_check(builds_for_the_gpus_that_are_named ${SLUICE_PTXAS})

set(devices "--device=tbb,ONEAPI_DEVICE_SELECTOR=tbb:*" "--device=cuda,ONEAPI_DEVICE_SELECTOR=cuda:*")
if(SLUICE_SPIRV_OPENCL_ENVIRONMENT)
  list(APPEND devices "--device=opencl,ONEAPI_DEVICE_SELECTOR=opencl:*,${SLUICE_SPIRV_OPENCL_ENVIRONMENT}")
endif()
add_test(NAME compiler.agrees_with_the_host_on_random_kernels
  COMMAND ${PROJECT_SOURCE_DIR}/tools/random_kernels/compare.py --compiler $<TARGET_FILE:sluice-c++> ${devices}
    --count 12 --levels 2 --reduce 0)
set_tests_properties(compiler.agrees_with_the_host_on_random_kernels PROPERTIES TIMEOUT 600
  ENVIRONMENT "SLUICE_CLANG=${SLUICE_CLANG};PYTHONDONTWRITEBYTECODE=1")
