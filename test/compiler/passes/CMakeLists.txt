file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(compiler-pass-test ${sources})
sluice_warnings(compiler-pass-test)
target_link_libraries(compiler-pass-test PRIVATE sluice-compiler GTest::gtest_main GTest::gmock)
target_compile_options(compiler-pass-test PRIVATE -O0)
# One unit, because LLVM's headers cost more than the tests do: names must be unique, in unnamed namespaces too.
set_target_properties(compiler-pass-test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
sluice_discover_tests(compiler-pass-test LABEL passes)
