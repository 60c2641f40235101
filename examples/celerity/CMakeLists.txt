# A project of its own, because Celerity's package needs sluice-c++ to be CMake's compiler.
find_path(Celerity_DIR celerity-config.cmake PATH_SUFFIXES lib/cmake/Celerity)
find_program(MPIEXEC_EXECUTABLE mpiexec)
sluice_can_build_device_code(device_code)
if(NOT Celerity_DIR OR NOT MPIEXEC_EXECUTABLE OR NOT device_code OR SLUICE_SANITIZER)
  sluice_skip_test(example.celerity "needs Celerity, MPI, clang 22, and a build without sanitizers")
  return()
endif()

include(ExternalProject)
set(build ${CMAKE_CURRENT_BINARY_DIR}/plate)
ExternalProject_Add(celerity-plate
  SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/plate BINARY_DIR ${build} BUILD_ALWAYS ON INSTALL_COMMAND ""
  DEPENDS sluice-c++ sluice
  CMAKE_CACHE_ARGS -DCMAKE_CXX_COMPILER:FILEPATH=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/sluice-c++
    -DCMAKE_BUILD_TYPE:STRING=Release -DCelerity_DIR:PATH=${Celerity_DIR}
    "-DCMAKE_PREFIX_PATH:STRING=${Celerity_DIR}/../../..;${CMAKE_PREFIX_PATH}")

foreach(ranks 1 2 4)
  sluice_add_mpi_test(example.celerity_on_${ranks}_ranks_equals_the_serial_result ${ranks} ${build}/celerity-plate)
endforeach()
