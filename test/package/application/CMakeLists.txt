# An application that knows Sluice only as a package.
cmake_minimum_required(VERSION 3.22)
project(Application LANGUAGES CXX)

if(SLUICE_URL)
  include(FetchContent)
  FetchContent_Declare(Sluice GIT_REPOSITORY ${SLUICE_URL} GIT_TAG ${SLUICE_COMMIT})
  FetchContent_MakeAvailable(Sluice)
else()
  find_package(Sluice 0.1 REQUIRED)
endif()

add_executable(linked main.cpp)
target_link_libraries(linked PRIVATE Sluice::sycl)

add_executable(added main.cpp)
add_sycl_to_target(TARGET added SOURCES main.cpp)
sluice_can_build_device_code(device_code)
if(device_code)
  target_compile_options(added PRIVATE -O2 -Rpass=sluice)
endif()
