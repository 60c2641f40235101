#include "tools/compiler/passes/vectorizer/regions.hpp"

#include "test/compiler/passes/work_item_ir.hpp"
#include "tools/compiler/passes/vectorizer/work_group_loops.hpp"

namespace sluice::compiler::test {
namespace {

using vectorizer::Regions;
using vectorizer::split_at_barriers;

const std::string across_a_barrier = R"(
  %address = getelementptr i32, ptr %data, i64 %x
  %own = load i32, ptr %address
  %common = load i16, ptr %data
  call void @__sluice_barrier()
  store i32 %own, ptr %address
  store i16 %common, ptr %data
  ret void)";

TEST(Regions, UniformValuesAreKeptOnceAndAddressesAreComputedAgain) {
  const WorkItemIr ir(across_a_barrier);
  const Regions regions = split_at_barriers(ir.function);
  EXPECT_EQ(regions.count, 2U);
  EXPECT_TRUE(regions.are_in_step);
  EXPECT_EQ(regions.frame.bytes, 4U);
  EXPECT_EQ(regions.shared.bytes, 2U);
  EXPECT_THAT(ir.text(), testing::AllOf(HasSubstr("ret i32 1"), Not(HasSubstr("barrier"))));
}

TEST(Regions, AfterAnEarlyReturnEachVectorKeepsAllForItself) {
  const WorkItemIr ir("%c = icmp ult i64 %x, %n\nbr i1 %c, label %go, label %end\nend:\nret void\ngo:" +
                      across_a_barrier);
  const Regions regions = split_at_barriers(ir.function);
  EXPECT_FALSE(regions.are_in_step);
  EXPECT_EQ(regions.frame.bytes, 6U);
  EXPECT_EQ(regions.shared.bytes, 0U);
  expect_valid(*ir.module);
}

TEST(Regions, PrivateArraysMoveToTheFrame) {
  const WorkItemIr ir(R"(
    %array = alloca [10 x i32], align 16
    call void @__sluice_barrier()
    call void @unknown(ptr %array)
    ret void)");
  const Regions regions = split_at_barriers(ir.function);
  EXPECT_EQ(regions.frame.padded_bytes(), 48U);
  EXPECT_THAT(ir.text(), Not(HasSubstr("alloca")));
}

TEST(WorkGroupLoops, TakeThePlaceOfTheCallAndAskForFramesOnlyIfThereAreBarriers) {
  for (const bool has_barrier : {false, true}) {
    const WorkItemIr ir(has_barrier ? across_a_barrier : "store i64 %x, ptr %data\nret void");
    emit_work_group_loops(ir.loop(),
                          {ir.function, vectorizer::Layout::rows, 1, split_at_barriers(ir.function)});
    const std::string text = ir.text(&ir.entry);
    EXPECT_THAT(text,
                testing::AllOf(HasSubstr("phi i64"), HasSubstr("store i"), Not(HasSubstr("work_item"))));
    EXPECT_EQ(text.find("work_group_frames") != std::string::npos, has_barrier);
  }
}

}  // namespace
}  // namespace sluice::compiler::test
