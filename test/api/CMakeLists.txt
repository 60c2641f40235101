# Buffers, accessors, handlers, events and USM on the TBB device, through the public interface.
sluice_add_test_program(api-suite INTERNALS accessor_test.cpp buffer_test.cpp queue_test.cpp usm_test.cpp)
sluice_discover_tests(api-suite LABEL tbb)
