#include "test/compiler/passes/ir_text.hpp"
#include "tools/compiler/passes/pipeline.hpp"
#include "tools/compiler/passes/restriction.hpp"
#include "tools/compiler/passes/work_item_queries.hpp"

namespace sluice::compiler::test {
namespace {

TEST(Restriction, AStoreThroughOneCapturedPointerLeavesWhatAnotherReaches) {
  const auto module = parse(R"(
    define i32 @kernel(ptr %closure) {
      %first = load ptr, ptr %closure
      %next = getelementptr i8, ptr %closure, i64 8
      %second = load ptr, ptr %next
      store i32 1, ptr %first
      store i32 2, ptr %second
      %seen = load i32, ptr %first
      ret i32 %seen
    })");
  llvm::Function& kernel = *module->getFunction("kernel");
  run_passes(kernel, "gvn");
  EXPECT_THAT(text_of(*module), HasSubstr("ret i32 %seen"));
  restrict_captured_pointers(kernel, *kernel.getArg(0));
  run_passes(kernel, "gvn");
  EXPECT_THAT(text_of(*module), HasSubstr("ret i32 1"));
}

TEST(WorkItemQueries, OnlyAQueryOfTheKernelsDimensionsGetsItsItem) {
  const auto module = parse(R"(
    declare void @__sluice_enter_work_item(ptr, i32)
    declare ptr @__sluice_this_work_item(i32)
    define void @kernel(ptr %item, ptr %out) {
      call void @__sluice_enter_work_item(ptr %item, i32 2)
      %fitting = call ptr @__sluice_this_work_item(i32 2)
      %other = call ptr @__sluice_this_work_item(i32 3)
      store ptr %fitting, ptr %out
      store ptr %other, ptr %out
      ret void
    })");
  answer_kernel_queries(*module);
  EXPECT_THAT(text_of(*module), testing::AllOf(HasSubstr("store ptr %item"), HasSubstr("store ptr null"),
                                               Not(HasSubstr("call "))));
}

}  // namespace
}  // namespace sluice::compiler::test
