#include "tools/compiler/passes/annotations.hpp"

#include "test/compiler/passes/ir_text.hpp"

namespace sluice::compiler::test {
namespace {

TEST(Annotations, AKernelHasItsOwnSizesAndTheAspectsOfAllThatItCalls) {
  const auto module = parse(R"(
    @size = constant [27 x i8] c"sycl::reqd_work_group_size\00"
    @has = constant [17 x i8] c"sycl::device_has\00"
    @file = constant [6 x i8] c"a.cpp\00"
    @two_by_four = constant {[4 x i64]} {[4 x i64] [i64 2, i64 2, i64 4, i64 0]}
    @eight = constant {[4 x i64]} {[4 x i64] [i64 1, i64 8, i64 0, i64 0]}
    @llvm.global.annotations = appending global [3 x {ptr, ptr, ptr, i32, ptr}] [
      {ptr, ptr, ptr, i32, ptr} {ptr @body, ptr @size, ptr @file, i32 5, ptr @two_by_four},
      {ptr, ptr, ptr, i32, ptr} {ptr @callee, ptr @size, ptr @file, i32 6, ptr @eight},
      {ptr, ptr, ptr, i32, ptr} {ptr @callee, ptr @has, ptr @file, i32 7, ptr @eight}]
    define void @callee() { ret void }
    define void @body() { call void @callee() ret void }
    define void @entry() { call void @body() ret void }
    define void @plain() { ret void })");
  const AnnotatedKernels kernels =
      read_annotations(*module, {module->getFunction("entry"), module->getFunction("plain")});
  ASSERT_EQ(kernels.size(), 1U);
  EXPECT_THAT(kernels.at("entry").attributes.work_group_size, ElementsAre(2, 4));
  EXPECT_EQ(kernels.at("entry").attributes.aspects, 8U);
  EXPECT_EQ(kernels.at("entry").location, "a.cpp:5");
}

}  // namespace
}  // namespace sluice::compiler::test
