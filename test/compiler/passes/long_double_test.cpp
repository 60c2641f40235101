#include "tools/compiler/passes/long_double.hpp"

#include "test/compiler/passes/ir_text.hpp"

namespace sluice::compiler::test {
namespace {

TEST(LongDouble, KeepsItsBitsInMemoryAndIsComputedAsADouble) {
  const auto module = parse(R"(
    declare x86_fp80 @logl(x86_fp80)
    define void @kernel(ptr %p) {
      %x = load x86_fp80, ptr %p
      %y = fadd x86_fp80 %x, %x
      %z = call x86_fp80 @logl(x86_fp80 %y)
      store x86_fp80 %z, ptr %p
      ret void
    })");
  EXPECT_TRUE(narrow_long_double(*module->getFunction("kernel")));
  for (const char* part : {"load i80", "fadd double", "call double @log(", "store i80"})
    EXPECT_THAT(text_of(*module), HasSubstr(part));
  EXPECT_FALSE(narrow_long_double(*module->getFunction("kernel")));
}

}  // namespace
}  // namespace sluice::compiler::test
