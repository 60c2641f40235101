# The CUDA test driver, and the tests that need its machine.
if(NOT SLUICE_CUDA_ENVIRONMENT)
  sluice_skip_test(cuda.driver "${SLUICE_CUDA_MISSING}")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS driver/*.cpp)
add_library(cuda-test-driver SHARED ${sources})
sluice_warnings(cuda-test-driver)
target_compile_features(cuda-test-driver PRIVATE cxx_std_20)
target_compile_options(cuda-test-driver PRIVATE -O1 -frounding-math)
target_include_directories(cuda-test-driver SYSTEM PRIVATE ${SLUICE_CUDA_INCLUDE_DIR})
target_link_libraries(cuda-test-driver PRIVATE Threads::Threads)
set_target_properties(cuda-test-driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cuda-test-driver UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

sluice_add_test_program(cuda-tests INTERNALS backend_test.cpp)
target_include_directories(cuda-tests SYSTEM PRIVATE ${SLUICE_CUDA_INCLUDE_DIR})
target_link_libraries(cuda-tests PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(cuda-tests ${SLUICE_CUDA_TARGETS})
sluice_discover_tests(cuda-tests LABEL cuda_test_driver ENVIRONMENT ${SLUICE_CUDA_ENVIRONMENT})
