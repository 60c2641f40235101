#include "tools/compiler/passes/library_calls.hpp"

#include "test/compiler/passes/ir_text.hpp"

namespace sluice::compiler::test {
namespace {

TEST(LibraryCalls, MathWithoutAnInstructionBecomesCallsOfTheCLibrary) {
  const auto module = parse(R"(
    define void @f(float %x, double %y) {
      call float @llvm.sin.f32(float %x)
      call double @llvm.pow.f64(double %y, double %y)
      call float @llvm.sqrt.f32(float %x)
      frem float %x, %x
      ret void
    })");
  lower_to_library_calls(*module, llvm::CallingConv::SPIR_FUNC);
  for (const char* call : {"call spir_func float @sinf(float %x)", "call spir_func double @pow(",
                           "call float @llvm.sqrt", "call spir_func float @fmodf("}) {
    EXPECT_THAT(text_of(*module), HasSubstr(call));
  }
}

}  // namespace
}  // namespace sluice::compiler::test
