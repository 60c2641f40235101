# Rules that SYCL programs rely on and runtimes tend to break, checked through the public API alone.
sluice_add_test_program(rules-tests memory_rules_test.cpp ordering_rules_test.cpp)
sluice_discover_tests(rules-tests LABEL scheduler)

sluice_add_example(static-objects static_objects.cpp)
target_compile_options(static-objects PRIVATE -O0)
add_dependencies(scheduler-tests static-objects)
add_test(NAME scheduler.MemoryRules.StaticObjectsMayOutliveMain COMMAND static-objects)
set_tests_properties(scheduler.MemoryRules.StaticObjectsMayOutliveMain PROPERTIES LABELS scheduler TIMEOUT 120)
