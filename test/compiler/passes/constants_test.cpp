#include "tools/compiler/passes/constants.hpp"

#include "test/compiler/passes/ir_text.hpp"

namespace sluice::compiler::test {
namespace {

TEST(Constants, BecomeWordsWithTheirPaddingZero) {
  const auto module =
      parse("@padded = constant { i8, [3 x i8], i32, i16 } { i8 1, [3 x i8] undef, i32 2, i16 3 }");
  flatten_constants(*module);
  EXPECT_THAT(text_of(*module), HasSubstr("constant [2 x i64] [i64 8589934593, i64 3]"));
}

TEST(Constants, FollowWhatTheyPointToAndAKernelClosesTheirCycles) {
  const auto module = parse(R"(
    @first = constant ptr @second
    @second = constant ptr @first
    define spir_kernel void @kernel() {
      load volatile ptr, ptr @first
      ret void
    })");
  flatten_constants(*module);
  EXPECT_THAT(text_of(*module), testing::ContainsRegex("@second = global .*@first = constant"));
  EXPECT_THAT(text_of(*module), HasSubstr("store ptr @first, ptr @second"));
}

}  // namespace
}  // namespace sluice::compiler::test
