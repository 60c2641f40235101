# These tests use dumps, subscribers and sluice-trace as a user does: on other processes.
find_package(nlohmann_json REQUIRED)

sluice_add_example(trace-subject subject.cpp)
target_compile_options(trace-subject PRIVATE -O0 -g1)

add_library(printing-subscriber MODULE printing_subscriber.c)
sluice_warnings(printing-subscriber)
target_include_directories(printing-subscriber PRIVATE ${PROJECT_SOURCE_DIR}/core/include)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
sluice_add_test_program(trace-tests ${sources})
target_link_libraries(trace-tests PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(trace-tests sluice-trace sluice-ls trace-subject printing-subscriber record-transfers
  diagnosis-hang diagnosis-slow)
if(TARGET sluice-opencl)
  add_dependencies(trace-tests sluice-opencl)
endif()

if(TARGET sluice-xpti)
  find_library(SLUICE_XPTI_DISPATCHER xptifw HINTS ${SLUICE_XPTI_INCLUDE_DIR}/../lib)
endif()
if(SLUICE_XPTI_DISPATCHER)
  # It finds XPTI's functions in the dispatcher, which is loaded first.
  add_library(xpti-subscriber MODULE xpti_subscriber.cpp)
  sluice_warnings(xpti-subscriber)
  target_include_directories(xpti-subscriber SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/xpti-headers)
  target_compile_features(xpti-subscriber PRIVATE cxx_std_17)
  add_dependencies(trace-tests sluice-xpti xpti-subscriber)
endif()

target_compile_definitions(trace-tests PRIVATE
  SLUICE_BUILD_DIR="${PROJECT_BINARY_DIR}"
  SLUICE_PAGE_PROBE="${CMAKE_CURRENT_SOURCE_DIR}/page_probe.js"
  SLUICE_XPTI_DISPATCHER="${SLUICE_XPTI_DISPATCHER}"
  SLUICE_VERSION="${PROJECT_VERSION}"
  SLUICE_MAJOR_MINOR="${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}")
sluice_discover_tests(trace-tests)
