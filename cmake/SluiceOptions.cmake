# What a build of Sluice can be told; docs/building.md describes each setting.

option(SLUICE_WERROR "Treat warnings in Sluice's own code as errors" OFF)
set(SLUICE_SANITIZER "" CACHE STRING "The value of -fsanitize= for all of Sluice's code")
set(SLUICE_SPIRV_OPENCL "" CACHE FILEPATH "For tests: the ICD library of an OpenCL implementation with SPIR-V")

# A project that includes Sluice gets none of its tests, whatever its own BUILD_TESTING says.
set(SLUICE_TESTING OFF)
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests, examples and benchmarks" ON)
  set(SLUICE_TESTING ${BUILD_TESTING})
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

if(SLUICE_SANITIZER)
  # No vptr check: oneTBB 2021.8's own headers cast each flow-graph task after they have destroyed it.
  add_compile_options(-fsanitize=${SLUICE_SANITIZER} -fno-sanitize=vptr -fno-sanitize-recover=all
    -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SLUICE_SANITIZER})
  # A debug build of TBB's locks calls profiling hooks, which libtbb clears at exit while threads still use them.
  add_compile_definitions(TBB_USE_PROFILING_TOOLS=0)
  # g++ warns that ThreadSanitizer does not model fences, which sycl::atomic_fence is.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
endif()
