#include "test/compiler/passes/ir_text.hpp"
#include "tools/compiler/driver/device_conditionals.hpp"
#include "tools/compiler/targets/tbb/admission.hpp"
#include "tools/compiler/targets/tbb/code_table.hpp"

namespace sluice::compiler::test {
namespace {

std::string obstacle_in(const std::string& statement, WorkItems work_items = WorkItems::in_vectors) {
  const auto module = parse(R"(
    @in_this_file = internal global i32 0
    @in_the_program = global i32 0
    declare i32 @puts(ptr)
    declare void @__nv_only()
    declare void @__cxa_throw(ptr, ptr, ptr)
    define void @recursive() { call void @recursive() ret void }
    define void @kernel(ptr %p, i64 %n) { )" +
                            statement + " ret void }");
  return find_obstacle(*module->getFunction("kernel"), work_items).value_or(vectorizer::Obstacle{}).reason;
}

TEST(Admission, TakesTheCLibraryAndVariablesThatTheHostPassShares) {
  EXPECT_THAT(obstacle_in("call i32 @puts(ptr @in_the_program)"), IsEmpty());
}

TEST(Admission, LeavesToTheHostPassWhatADevicePassWouldGetWrong) {
  EXPECT_THAT(obstacle_in("store i32 1, ptr @in_this_file"), HasSubstr("static variable 'in_this_file'"));
  EXPECT_THAT(obstacle_in("call void @__nv_only()"), HasSubstr("'__nv_only'"));
  EXPECT_THAT(obstacle_in("call void @__cxa_throw(ptr %p, ptr %p, ptr null)"), HasSubstr("exception"));
  EXPECT_THAT(obstacle_in(R"(call void asm "membar.gl;", ""())"), HasSubstr("assembly"));
}

TEST(Admission, OnlyFibersTakeCallsThatStayAndArraysOfVariableLength) {
  for (const char* statement : {"call void @recursive()", "call void %p()", "%array = alloca i32, i64 %n"}) {
    EXPECT_THAT(obstacle_in(statement), Not(IsEmpty())) << statement;
    EXPECT_THAT(obstacle_in(statement, WorkItems::on_fibers), IsEmpty()) << statement;
  }
}

TEST(CodeTable, IsAllThatTheHostPassSeesButForVariablesThatChange) {
  const auto module = parse(R"(
    @counter = global i32 0
    define void @second() { store i32 1, ptr @counter ret void }
    define void @first() { ret void }
    define void @unlisted() { ret void })");
  export_code_table(*module, "table",
                    {{"b", module->getFunction("second"), {}}, {"a", module->getFunction("first"), {}}},
                    "later");
  const std::string text = text_of(*module);
  EXPECT_THAT(text, testing::ContainsRegex("ptr @first, .* ptr @second, "));
  EXPECT_THAT(text, HasSubstr("define internal void @first"));
  EXPECT_THAT(text, HasSubstr("@counter = global"));
  EXPECT_THAT(text, HasSubstr("@later = extern_weak hidden"));
  EXPECT_THAT(text, Not(HasSubstr("@unlisted")));
}

TEST(DeviceConditionals, BranchesForPtxAndSpirvAloneAreFoundHoweverTheyAreWritten) {
  const auto in_device_code = [](const std::string& text) {
    return knows_only_ptx_and_spirv("#ifdef __SYCL_DEVICE_ONLY__\n" + text + "#else\n#endif\n");
  };
  EXPECT_TRUE(in_device_code("#if defined(__NVPTX__)\n#elif defined(__SPIR__)\n#endif\n"));
  EXPECT_TRUE(in_device_code("  # ifdef __NVPTX__\r\n# endif\r\n#ifdef __SPIRV__\r\n#endif\r\n"));
  EXPECT_FALSE(in_device_code("#if defined(__NVPTX__)\n#elif defined(__SPIR__)\n#else\n#endif\n"));
  EXPECT_FALSE(in_device_code("#if __NVPTX__\n#elif __SPIR__\n#elif __SLUICE_TBB__\n#endif\n"));
  EXPECT_FALSE(in_device_code("#ifdef __NVPTX__\n#endif\n"));
}

}  // namespace
}  // namespace sluice::compiler::test
