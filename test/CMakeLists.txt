find_package(GTest REQUIRED)
include(GoogleTest)

# The runtime's objects linked again with nothing hidden, for tests of its inner layers. It has the runtime's
# soname and finds the same plugins, so they load beside it.
add_library(sluice-unhidden SHARED $<TARGET_OBJECTS:sluice>)
add_dependencies(sluice-unhidden sluice)
set(SLUICE_HIDE_THE_REST)
configure_file(${PROJECT_SOURCE_DIR}/cmake/exports.map.in exports.map @ONLY)
sluice_export_only(sluice-unhidden ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
target_link_options(sluice-unhidden PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
get_target_property(libraries sluice LINK_LIBRARIES)
target_link_libraries(sluice-unhidden PRIVATE ${libraries} PUBLIC Threads::Threads)
target_include_directories(sluice-unhidden INTERFACE $<TARGET_PROPERTY:sluice,INTERFACE_INCLUDE_DIRECTORIES>)
set_target_properties(sluice-unhidden PROPERTIES OUTPUT_NAME sluice SOVERSION ${PROJECT_VERSION_MAJOR}
  LINKER_LANGUAGE CXX LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)
file(CREATE_LINK ../../lib/sluice ${CMAKE_CURRENT_BINARY_DIR}/lib/sluice SYMBOLIC)

# A GoogleTest program. Its sources compile in batches, because parsing GoogleTest and SYCL costs more
# than the tests do: names must be unique within a program, in unnamed namespaces too.
#   sluice_add_test_program(<name> [INTERNALS] <source>...)
# With INTERNALS it may call what the runtime does not export.
function(sluice_add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg INTERNALS "" "")
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  sluice_private_target(${name})
  target_link_libraries(${name} PRIVATE $<IF:$<BOOL:${arg_INTERNALS}>,sluice-unhidden,sluice>
    TBB::tbb GTest::gtest_main GTest::gmock)
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
endfunction()

# The programs that have tests labelled `scheduler`: those need no device driver, and are the ones that
# CI also runs under the sanitizers.
add_custom_target(scheduler-tests)

# Registers each test of a program with CTest, once per call.
#   sluice_discover_tests(<program> [LABEL <label>] [FILTER <gtest filter>] [ENVIRONMENT <NAME=value>...])
# A label also prefixes the tests' names.
function(sluice_discover_tests program)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL;FILTER" "ENVIRONMENT")
  set(options)
  set(properties TIMEOUT 120)
  if(arg_LABEL)
    list(APPEND options TEST_PREFIX ${arg_LABEL}.)
    list(APPEND properties LABELS ${arg_LABEL})
  endif()
  if(arg_LABEL STREQUAL "scheduler")
    add_dependencies(scheduler-tests ${program})
  endif()
  if(arg_FILTER)
    list(APPEND options TEST_FILTER ${arg_FILTER})
  endif()
  foreach(variable ${arg_ENVIRONMENT})
    list(APPEND properties ENVIRONMENT ${variable})
  endforeach()
  gtest_discover_tests(${program} ${options} DISCOVERY_TIMEOUT 60 PROPERTIES ${properties})
endfunction()

include(devices.cmake)
sluice_add_subdirectories()
