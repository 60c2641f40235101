// Each lowering must leave only what SPIR-V has, and what LLVM then folds must be the same value.

#include <fmt/core.h>
#include <llvm/IR/Constants.h>

#include "test/compiler/passes/ir_text.hpp"
#include "tools/compiler/passes/operations.hpp"
#include "tools/compiler/passes/pipeline.hpp"
#include "tools/compiler/targets/spirv/block_moves.hpp"
#include "tools/compiler/targets/spirv/composites.hpp"
#include "tools/compiler/targets/spirv/integer_widths.hpp"

namespace sluice::compiler::test {
namespace {

using Lowering = void (*)(llvm::Function&);

std::int64_t folded_result(llvm::Module& module) {
  run_passes(module, "default<O3>");
  const auto* result =
      llvm::dyn_cast<llvm::ConstantInt>(module.getFunction("call")->back().back().getOperand(0));
  EXPECT_NE(result, nullptr) << text_of(module);
  return result != nullptr ? result->getSExtValue() : 0;
}

/// `body` makes the `i64 %r` from `i64 %x` and `i64 %y`.
void expect_lowered(Lowering lower, std::string_view body, std::string_view gone) {
  constexpr std::int64_t large = 0x7654321089abcdef;
  for (const auto& [x, y] :
       {std::pair<std::int64_t, std::int64_t>{5, 3}, {-7, 67}, {large, -large}, {-1, -2}}) {
    const std::string source = fmt::format(
        "define i64 @f(i64 %x, i64 %y) alwaysinline {{\n{}\nret i64 %r }}\n"
        "define i64 @call() {{ %r = call i64 @f(i64 {}, i64 {})\nret i64 %r }}",
        body, x, y);
    const auto module = parse(source);
    llvm::Function& function = *module->getFunction("f");
    lower(function);
    expect_valid(*module);
    std::string text;
    llvm::raw_string_ostream(text) << function;
    EXPECT_THAT(text, Not(HasSubstr(std::string(gone))));
    EXPECT_EQ(folded_result(*module), folded_result(*parse(source))) << body << " of " << x << ", " << y;
  }
}

TEST(IntegerWidths, OddAndWideIntegersGiveTheSameValues) {
  for (const int width : {24, 48, 96, 128}) {
    for (const std::string_view operation : {"add", "sub", "mul", "shl", "ashr", "lshr"}) {
      expect_lowered(legalize_integers,
                     fmt::format(R"(
        %a = {2} i64 %x to i{0}
        %low = and i64 %y, {3}
        %b = {2} i64 %low to i{0}
        %c = {1} i{0} %a, %b
        %high = ashr i{0} %c, {4}
        %folded = xor i{0} %c, %high
        %r = {5} i{0} %folded to i64)",
                                 width, operation, width < 64 ? "trunc" : "sext",
                                 operation.find("sh") == operation.npos ? -1
                                 : width < 64                           ? 15
                                                                        : 79,
                                 width / 2, width < 64 ? "sext" : "trunc"),
                     fmt::format("i{}", width));
    }
  }
}

TEST(IntegerWidths, ATrueValueConvertsToMinusOne) {
  expect_lowered(legalize_integers, R"(
    %less = icmp slt i64 %x, %y
    %real = sitofp i1 %less to float
    %r = fptosi float %real to i64)",
                 "sitofp i1");
}

TEST(Operations, IntrinsicsWithoutAFunctionInOpenClAreSpelledOut) {
  for (const char* name : {"sadd", "uadd", "ssub", "usub", "smul", "umul"}) {
    expect_lowered(expand_operations,
                   fmt::format(R"(
      %pair = call {{i64, i1}} @llvm.{}.with.overflow.i64(i64 %x, i64 %y)
      %value = extractvalue {{i64, i1}} %pair, 0
      %overflows = extractvalue {{i64, i1}} %pair, 1
      %r = select i1 %overflows, i64 42, i64 %value)",
                               name),
                   "@llvm.");
  }
  for (const char* call :
       {"ssub.sat.i64(i64 %x, i64 %y)", "uadd.sat.i64(i64 %x, i64 %y)", "bitreverse.i64(i64 %x)",
        "bswap.i64(i64 %x)", "fshl.i64(i64 %x, i64 %y, i64 %y)", "scmp.i64.i64(i64 %x, i64 %y)"})
    expect_lowered(expand_operations, fmt::format("%r = call i64 @llvm.{}", call), "@llvm.");
}

TEST(Operations, WideIntegersConvertToAndFromFloatsWithoutALibrary) {
  expect_lowered(expand_wide_conversions, R"(
    %a = sext i64 %x to i128
    %b = sext i64 %y to i128
    %product = mul i128 %a, %b
    %real = sitofp i128 %product to float
    %back = fptosi float %real to i128
    %error = sub i128 %back, %product
    %high = ashr i128 %error, 40
    %r = trunc i128 %high to i64)",
                 "float %real to i128");
}

TEST(Composites, VectorsAreHeldInTheirElements) {
  expect_lowered(split_composites, R"(
    %vector = bitcast i64 %x to <4 x i16>
    %index = and i64 %y, 3
    %changed = insertelement <4 x i16> %vector, i16 9, i64 %index
    %r = bitcast <4 x i16> %changed to i64)",
                 "<4 x");
}

TEST(BlockMoves, AnOverlappingMoveReadsBeforeItWrites) {
  const auto module = parse(R"(define i64 @call() {
    %bytes = alloca i64
    store i64 u0x0807060504030201, ptr %bytes
    %next = getelementptr i8, ptr %bytes, i64 1
    call void @llvm.memmove.p0.p0.i64(ptr %next, ptr %bytes, i64 7, i1 false)
    call void @llvm.memset.p0.i64(ptr %bytes, i8 9, i64 2, i1 false)
    %r = load i64, ptr %bytes
    ret i64 %r })");
  expand_block_moves(*module->getFunction("call"));
  EXPECT_THAT(text_of(*module), Not(HasSubstr("call void")));
  EXPECT_EQ(folded_result(*module), 0x0706050403020909);
}

}  // namespace
}  // namespace sluice::compiler::test
