# The target `benchmarks` builds them all into bench/, each peer if it is installed.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
add_custom_target(benchmarks)

# sluice_add_benchmark(<program> <source> <library>...)
function(sluice_add_benchmark program source)
  add_executable(bench-${program} EXCLUDE_FROM_ALL ${source})
  sluice_warnings(bench-${program})
  target_link_libraries(bench-${program} PRIVATE ${ARGN})
  target_compile_features(bench-${program} PRIVATE cxx_std_20)
  set_target_properties(bench-${program} PROPERTIES OUTPUT_NAME ${program})
  add_dependencies(benchmarks bench-${program})
endfunction()

foreach(program overhead tasks load device)
  sluice_add_benchmark(${program} ${program}.cpp Sluice::sycl)
endforeach()

# The same yardstick with device code, where clang is there to compile it.
sluice_add_benchmark(overhead-offload overhead.cpp)
add_sycl_to_target(TARGET bench-overhead-offload)

sluice_add_benchmark(kernels kernels.cpp)
add_sycl_to_target(TARGET bench-kernels)
target_compile_options(bench-kernels PRIVATE -O2)

sluice_add_benchmark(growth growth.cpp Sluice::sycl TBB::tbb)
sluice_add_benchmark(pipeline pipeline.cpp Sluice::sycl TBB::tbb)
sluice_add_benchmark(tbb peers/tbb.cpp TBB::tbb)

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  sluice_add_benchmark(openmp peers/openmp.cpp OpenMP::OpenMP_CXX)
endif()

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_search_module(StarPU QUIET IMPORTED_TARGET starpu-1.4 starpu-1.3)
endif()
if(StarPU_FOUND)
  sluice_add_benchmark(starpu peers/starpu.cpp PkgConfig::StarPU)
endif()

find_path(Taskflow_INCLUDE_DIR taskflow/taskflow.hpp HINTS ${Taskflow_ROOT}/include)
if(Taskflow_INCLUDE_DIR)
  sluice_add_benchmark(taskflow peers/taskflow.cpp Threads::Threads)
  target_include_directories(bench-taskflow SYSTEM PRIVATE ${Taskflow_INCLUDE_DIR})
endif()

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  sluice_add_benchmark(opencl peers/opencl.cpp OpenCL::OpenCL)
endif()

find_package(CUDAToolkit 11.4 QUIET)
if(TARGET CUDA::cuda_driver)
  sluice_add_benchmark(cuda peers/cuda.cpp CUDA::cuda_driver)
  # Linked against the toolkit's stub, which must not be found at run time.
  set_target_properties(bench-cuda PROPERTIES SKIP_BUILD_RPATH ON)
endif()

find_program(DPCPP_COMPILER icpx HINTS ${DPCPP_ROOT}/bin)
if(DPCPP_COMPILER)
  cmake_path(GET DPCPP_COMPILER PARENT_PATH dpcpp_prefix)
  cmake_path(GET dpcpp_prefix PARENT_PATH dpcpp_prefix)
  configure_file(with-dpcpp.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/with-dpcpp @ONLY)
  foreach(program overhead tasks kernels)
    set(level -O3)
    if(program STREQUAL kernels)
      set(level -O2)
    endif()
    set(output ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${program}-dpcpp)
    add_custom_command(OUTPUT ${output} DEPENDS ${program}.cpp DEPFILE ${program}-dpcpp.d VERBATIM
      COMMAND ${DPCPP_COMPILER} -fsycl ${level} -fp-model=precise -MD -MT ${output} -MF ${program}-dpcpp.d
              ${CMAKE_CURRENT_SOURCE_DIR}/${program}.cpp -o ${output})
    add_custom_target(bench-${program}-dpcpp DEPENDS ${output})
    add_dependencies(benchmarks bench-${program}-dpcpp)
  endforeach()
endif()
