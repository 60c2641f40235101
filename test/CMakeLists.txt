find_package(GTest REQUIRED)
include(GoogleTest)

# A GoogleTest program. Its sources compile in batches, because parsing GoogleTest and SYCL costs more
# than the tests do: names must be unique within a program, in unnamed namespaces too.
#   sluice_add_test_program(<name> <source>...)
function(sluice_add_test_program name)
  add_executable(${name} ${ARGN})
  sluice_private_target(${name})
  target_link_libraries(${name} PRIVATE sluice TBB::tbb GTest::gtest_main GTest::gmock)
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
