#include "tools/compiler/passes/kernel_analysis.hpp"

#include <sycl/detail/device_code.hpp>

#include "test/compiler/passes/ir_text.hpp"

namespace sluice::compiler::test {
namespace {

KernelAnalysis analysis_of(const std::string& globals, const std::string& body) {
  const auto module =
      parse(globals + "\ndefine spir_kernel void @kernel(ptr %p) {\n" + body + "\nret void\n}");
  return analyze(*module->getFunction("kernel"));
}

TEST(KernelAnalysis, FindsTheOptionalFeaturesThatAKernelUses) {
  EXPECT_EQ(analysis_of("", "load float, ptr %p").features, 0U);
  EXPECT_EQ(analysis_of("", "load <2 x double>, ptr %p").features, sycl::detail::needs_fp64);
  EXPECT_EQ(analysis_of("", "store half 1.0, ptr %p").features, sycl::detail::needs_fp16);
}

TEST(KernelAnalysis, RefusesWhatOnlyTheHostHas) {
  EXPECT_THAT(analysis_of("@v = global i32 0", "load i32, ptr @v").errors,
              ElementsAre(HasSubstr("variable 'v'")));
  EXPECT_THAT(analysis_of("@v = constant i32 0", "load i32, ptr @v").errors, IsEmpty());
  EXPECT_THAT(analysis_of("", "call void %p()").errors, ElementsAre(HasSubstr("function pointer")));
  EXPECT_THAT(analysis_of("declare void @f()", "call void @f()").errors,
              ElementsAre(HasSubstr("'f' has no code")));
}

TEST(KernelAnalysis, AnExternalFunctionMayFollow) {
  const KernelAnalysis analysis =
      analysis_of(R"(declare void @f() section "sycl_external")", "call void @f()");
  EXPECT_THAT(analysis.errors, IsEmpty());
  EXPECT_THAT(analysis.unresolved, ElementsAre(HasSubstr("SYCL_EXTERNAL function 'f'")));
}

}  // namespace
}  // namespace sluice::compiler::test
