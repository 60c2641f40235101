#include "tools/compiler/passes/linkage.hpp"

#include "test/compiler/passes/ir_text.hpp"
#include "tools/compiler/passes/pipeline.hpp"

namespace sluice::compiler::test {
namespace {

constexpr std::string_view two_kernels = R"(
  @host_writes_this = global i32 7
  @llvm.used = appending global [1 x ptr] [ptr @only_the_host_calls], section "llvm.metadata"
  define void @only_the_host_calls() { ret void }
  define i32 @helper() noinline optnone {
    %value = load i32, ptr @host_writes_this
    ret i32 %value
  }
  define spir_kernel void @first(ptr %out) {
    %value = call i32 @helper()
    store i32 %value, ptr %out
    ret void
  }
  define spir_kernel void @second() { ret void })";

TEST(Linkage, ExtractingAKernelTakesWhatItNeedsAndNoMore) {
  const auto module = parse(two_kernels);
  const std::string part = text_of(*extract(*module, {"first"}));
  EXPECT_THAT(part, HasSubstr("define internal i32 @helper"));
  EXPECT_THAT(part, Not(HasSubstr("@second")));
  EXPECT_THAT(part, Not(HasSubstr("@only_the_host_calls")));
  EXPECT_THAT(text_of(*module), HasSubstr("@second"));
}

TEST(Linkage, EveryCallIsInlinedAndAHostVariableIsNotFolded) {
  const auto module = parse(two_kernels);
  keep_only(*module, kernels_of(*module));
  keep_variables_opaque(*module);
  mark_for_inlining(*module, kernels_of(*module));
  run_passes(*module, "default<O2>");
  EXPECT_THAT(text_of(*module), Not(HasSubstr("@helper")));
  EXPECT_THAT(text_of(*module), HasSubstr("load i32, ptr @host_writes_this"));
}

TEST(Linkage, ExternalFunctionsMayCallEachOtherInAnyOrderOfFiles) {
  const auto inner = parse(R"(define void @inner() section "sycl_external" { ret void })");
  const auto outer = parse(R"(
    declare void @inner() section "sycl_external"
    define void @outer() section "sycl_external" { call void @inner() ret void })");
  const auto module = parse(R"(
    declare void @outer() section "sycl_external"
    define spir_kernel void @kernel() { call void @outer() ret void })");
  EXPECT_THAT(exported_functions(*outer), ElementsAre("outer"));
  link_external_functions(*module, {bitcode_of(*inner), bitcode_of(*outer)});
  EXPECT_THAT(text_of(*module), Not(HasSubstr("declare")));
}

TEST(Linkage, ACallStillMatchesItsFunctionAmongStructuresOfOneLayout) {
  const auto module = parse(R"(
    %first = type { i64, i64 }
    %second = type { i64, i64 }
    declare %first @one()
    declare %second @two()
    define void @f() {
      call %first @one()
      call %second @two()
      ret void
    })");
  link_needed(*module, bitcode_of(*parse(R"(
    %own = type { i64, i64 }
    define %own @one() { ret %own zeroinitializer }
    define %own @two() { ret %own zeroinitializer })")));
  expect_valid(*module);
  for (const char* name : {"one", "two"})
    EXPECT_NE(llvm::cast<llvm::CallInst>(module->getFunction(name)->user_back())->getCalledFunction(),
              nullptr);
}

}  // namespace
}  // namespace sluice::compiler::test
