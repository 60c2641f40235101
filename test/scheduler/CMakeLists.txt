# The graph, the memory records and the SYCL classes on top of them. No driver is needed.
sluice_add_test_program(scheduler-suite INTERNALS blocked_wait_test.cpp embedding_test.cpp failure_test.cpp
  growth_test.cpp lane_test.cpp model_device.cpp policy_test.cpp process_end_test.cpp range_set_test.cpp
  record_test.cpp replay_test.cpp stack_test.cpp threads_test.cpp waiting_test.cpp workers_test.cpp)
set_target_properties(scheduler-suite PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
sluice_discover_tests(scheduler-suite LABEL scheduler)

# Loaded and unloaded by a test.
add_library(scheduler-guest MODULE guest_library.cpp)
sluice_warnings(scheduler-guest)
target_link_libraries(scheduler-guest PRIVATE sluice)
add_executable(scheduler-loader guest_loader.cpp)
sluice_warnings(scheduler-loader)
target_link_libraries(scheduler-loader PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(scheduler-suite scheduler-guest scheduler-loader)
add_test(NAME scheduler.a_library_that_uses_sycl_can_be_loaded_and_unloaded
  COMMAND scheduler-loader $<TARGET_FILE:scheduler-guest>)

find_program(TASKSET taskset REQUIRED)
add_test(NAME scheduler.everything_also_works_on_one_cpu
  COMMAND sh -c [[exec "$0" -c "$("$0" -pc $$ | sed 's/.*: //; s/[,-].*//')" "$1" --gtest_filter=-*AfterFiveSeconds*]]
    ${TASKSET} $<TARGET_FILE:scheduler-suite>)
set_tests_properties(scheduler.a_library_that_uses_sycl_can_be_loaded_and_unloaded
  scheduler.everything_also_works_on_one_cpu PROPERTIES LABELS scheduler TIMEOUT 300)
