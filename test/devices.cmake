# The devices that tests can have without hardware. For each of SPIRV_OPENCL, LEVEL_ZERO and CUDA:
#   SLUICE_<device>_ENVIRONMENT  the NAME=value list that selects it; empty if it cannot be had
#   SLUICE_<device>_MISSING      why not
# A program that runs on Level Zero or CUDA needs the targets in SLUICE_<device>_TARGETS built.

find_package(OpenCL QUIET)
find_program(SLUICE_SPIRV_CLANG clang-22)
find_path(SPIRV_HEADERS_DIR spirv/unified1/spirv.hpp)
find_library(SPIRV_TOOLS_LIBRARY SPIRV-Tools)

if(NOT EXISTS "${SLUICE_SPIRV_OPENCL}")
  set(SLUICE_SPIRV_OPENCL_MISSING "SLUICE_SPIRV_OPENCL names no OpenCL implementation with SPIR-V")
elseif(NOT OpenCL_FOUND)
  set(SLUICE_SPIRV_OPENCL_MISSING "the OpenCL headers and loader were not found")
elseif(NOT SLUICE_SPIRV_CLANG)
  set(SLUICE_SPIRV_OPENCL_MISSING "clang-22, which compiles kernels to SPIR-V, was not found")
else()
  file(CONFIGURE OUTPUT spirv-icd/spirv.icd CONTENT "${SLUICE_SPIRV_OPENCL}\n")
  set(SLUICE_SPIRV_OPENCL_ENVIRONMENT OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/spirv-icd/)
endif()

if(SLUICE_SPIRV_OPENCL_MISSING)
  set(SLUICE_LEVEL_ZERO_MISSING ${SLUICE_SPIRV_OPENCL_MISSING})
elseif(NOT TARGET sluice-level_zero)
  set(SLUICE_LEVEL_ZERO_MISSING "the Level Zero headers and loader were not found")
elseif(NOT SPIRV_HEADERS_DIR OR NOT SPIRV_TOOLS_LIBRARY)
  set(SLUICE_LEVEL_ZERO_MISSING "SPIRV-Headers and SPIRV-Tools, which the test driver needs, were not found")
else()
  set(SLUICE_LEVEL_ZERO_TARGETS sluice-level_zero level-zero-test-driver)
  # Two releases of PoCL cannot share a process, so OpenCL gets the one that the driver uses. The runtime
  # cannot see that the driver is PoCL underneath.
  set(SLUICE_LEVEL_ZERO_STRICT_ENVIRONMENT ${SLUICE_SPIRV_OPENCL_ENVIRONMENT}
    ZE_ENABLE_ALT_DRIVERS=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/liblevel-zero-test-driver.so
    ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1 SLUICE_SPIRV_CODE=portable
    POCL_PREGION_VALUE_REMAT=0)
  # In the strict environment any handle that is alive at exit is a leak. SYCL's default contexts always are.
  set(SLUICE_LEVEL_ZERO_ENVIRONMENT ${SLUICE_LEVEL_ZERO_STRICT_ENVIRONMENT} SLUICE_TEST_DRIVER_KEEP_CONTEXTS=1)
endif()

if(TARGET sluice-cuda)
  set(SLUICE_CUDA_TARGETS sluice-cuda cuda-test-driver)
  set(SLUICE_CUDA_ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cuda-test-driver:$ENV{LD_LIBRARY_PATH})
  string(REGEX REPLACE ":$" "" SLUICE_CUDA_ENVIRONMENT "${SLUICE_CUDA_ENVIRONMENT}")
else()
  set(SLUICE_CUDA_MISSING "the CUDA toolkit's headers were not found")
endif()

# Compiles OpenCL C to SPIR-V for a test program, where the macro SLUICE_TEST_SPIRV is the module's path.
function(sluice_compile_spirv program source)
  set(module ${CMAKE_CURRENT_BINARY_DIR}/${program}.spv)
  add_custom_command(OUTPUT ${module} DEPENDS ${source} VERBATIM
    COMMAND ${SLUICE_SPIRV_CLANG} --target=spirv64v1.2 -cl-std=CL2.0 -O0 -c
      ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${module})
  target_sources(${program} PRIVATE ${module})
  target_compile_definitions(${program} PRIVATE SLUICE_TEST_SPIRV="${module}")
endfunction()
