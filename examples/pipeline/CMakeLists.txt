sluice_add_example(pipeline pipeline.cpp)
target_link_libraries(pipeline PRIVATE TBB::tbb)
add_test(NAME example.pipeline_agrees_with_plain_tbb COMMAND pipeline)
set_tests_properties(example.pipeline_agrees_with_plain_tbb PROPERTIES TIMEOUT 120)
