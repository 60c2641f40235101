#include "test/compiler/passes/ir_text.hpp"
#include "tools/compiler/targets/spirv/lowering.hpp"

namespace sluice::compiler::test {
namespace {

TEST(SpirvLowering, OddIntegersAreComputedInTheNextLargerType) {
  const auto module = parse(R"(
    define spir_kernel void @kernel(ptr %p) {
      %x = load i24, ptr %p
      %y = sdiv i24 %x, 3
      store i24 %y, ptr %p
      ret void
    })");
  lower_for_spirv(*module);
  EXPECT_THAT(text_of(*module), Not(HasSubstr("i24")));
  EXPECT_THAT(text_of(*module), HasSubstr("sdiv i32"));
}

TEST(SpirvLowering, EachKernelOwnsItsLocalVariables) {
  const auto module = parse(R"(
    @shared = internal addrspace(3) global i32 undef
    define spir_kernel void @kernel() {
      store i32 1, ptr addrspace(3) @shared
      unreachable
    })");
  lower_for_spirv(*module);
  EXPECT_THAT(text_of(*module), HasSubstr("store i32 1, ptr addrspace(3) @kernel.local1"));
  EXPECT_THAT(text_of(*module), Not(HasSubstr("unreachable")));
}

}  // namespace
}  // namespace sluice::compiler::test
