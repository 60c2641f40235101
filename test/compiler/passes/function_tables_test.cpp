#include "tools/compiler/passes/function_tables.hpp"

#include "test/compiler/passes/ir_text.hpp"

namespace sluice::compiler::test {
namespace {

TEST(FunctionTables, ACallThroughAConstantOneBecomesASwitch) {
  const auto module = parse(R"(
    @table = constant [2 x ptr] [ptr @one, ptr @two]
    declare i32 @one()
    declare i32 @two()
    define i32 @kernel(i64 %i) {
      %entry = getelementptr ptr, ptr @table, i64 %i
      %function = load ptr, ptr %entry
      %result = call i32 %function()
      ret i32 %result
    })");
  EXPECT_TRUE(resolve_function_tables(*module->getFunction("kernel")));
  for (const char* part : {"switch i64", "i64 8, label", "call i32 @one()", "call i32 @two()"})
    EXPECT_THAT(text_of(*module), HasSubstr(part));
  EXPECT_FALSE(resolve_function_tables(*module->getFunction("kernel")));
}

}  // namespace
}  // namespace sluice::compiler::test
