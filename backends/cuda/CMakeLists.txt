# Only the toolkit's headers are needed: the driver and NVRTC are loaded at run time.
find_package(CUDAToolkit QUIET)
find_path(SLUICE_CUDA_INCLUDE_DIR nvrtc.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV CUDA_HOME ENV CUDA_PATH
  PATHS /usr/local/cuda PATH_SUFFIXES include DOC "The folder with cuda.h and nvrtc.h")
if(NOT EXISTS ${SLUICE_CUDA_INCLUDE_DIR}/cuda.h)
  message(STATUS "Sluice: no CUDA toolkit headers; the cuda backend is left out")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
sluice_add_plugin(cuda ${sources})
target_include_directories(sluice-cuda SYSTEM PRIVATE ${SLUICE_CUDA_INCLUDE_DIR})
target_link_libraries(sluice-cuda PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(sluice-cuda PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
