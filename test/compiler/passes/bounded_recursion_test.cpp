#include "tools/compiler/passes/bounded_recursion.hpp"

#include "test/compiler/passes/ir_text.hpp"

namespace sluice::compiler::test {
namespace {

TEST(BoundedRecursion, TheDistributionsBecomesAChainThatEndsInATrapAndOtherRecursionStays) {
  const auto module = parse(R"(
    define void @_ZNSt24uniform_int_distribution() {
      call void @_ZNSt24uniform_int_distribution()
      ret void
    }
    define void @other() {
      call void @other()
      ret void
    })");
  unroll_bounded_recursion(*module);
  EXPECT_TRUE(module->getFunction("_ZNSt24uniform_int_distribution")->use_empty());
  EXPECT_THAT(text_of(*module), HasSubstr("call void @llvm.trap()"));
  EXPECT_THAT(text_of(*module), HasSubstr("call void @other()"));
}

}  // namespace
}  // namespace sluice::compiler::test
