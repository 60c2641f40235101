#include "tools/compiler/passes/failures.hpp"

#include "test/compiler/passes/ir_text.hpp"

namespace sluice::compiler::test {
namespace {

std::unique_ptr<llvm::Module> kernel_that_asserts(std::string_view afterwards) {
  return parse(std::string(R"(
    @condition = constant [3 x i8] c"ok\00"
    declare void @__assert_fail(ptr) noreturn
    declare void @__spirv_ControlBarrier()
    define spir_kernel void @kernel(i1 %ok) {
      br i1 %ok, label %end, label %failed
    failed:
      call void @__assert_fail(ptr @condition)
      unreachable
    dead:
      br label %end
    end:
    )") + std::string(afterwards) +
               "\nret void }");
}

TEST(Failures, AWorkItemStoresItsMessagesNumberAndEnds) {
  const auto module = kernel_that_asserts("");
  mark_failures(*module);
  EXPECT_TRUE(can_fail(*module->getFunction("kernel")));
  EXPECT_THAT(report_failures(*module), ElementsAre(HasSubstr("the assertion 'ok' failed")));
  EXPECT_THAT(text_of(*module), HasSubstr("@kernel(i1 %0, i64 %1)"));
  EXPECT_THAT(text_of(*module), testing::ContainsRegex("store volatile i32 1, [^\n]*\n *ret void"));
}

TEST(Failures, AWorkItemGoesOnIfOthersWouldWaitForIt) {
  const auto module = kernel_that_asserts("call void @__spirv_ControlBarrier()");
  mark_failures(*module);
  report_failures(*module);
  EXPECT_THAT(text_of(*module), testing::ContainsRegex("store volatile i32 1, [^\n]*\n *br label"));
}

TEST(Failures, OnTheHostTheyCallWhatThrowsTheirMessage) {
  const auto module = kernel_that_asserts("");
  throw_failures(*module, "thrower");
  EXPECT_THAT(text_of(*module), HasSubstr("the assertion 'ok' failed"));
  EXPECT_THAT(text_of(*module), HasSubstr("call void @thrower("));
  EXPECT_THAT(text_of(*module), Not(HasSubstr("call void @__assert_fail")));
}

}  // namespace
}  // namespace sluice::compiler::test
