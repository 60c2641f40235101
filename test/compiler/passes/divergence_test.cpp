#include "test/compiler/passes/work_item_ir.hpp"
#include "tools/compiler/passes/vectorizer/strides.hpp"
#include "tools/compiler/passes/vectorizer/vectorize.hpp"
#include "tools/compiler/passes/vectorizer/waiting.hpp"

namespace sluice::compiler::test {
namespace {

using vectorizer::divergence_of_lanes;

std::string diamond_on(const std::string& operand) {
  return "%c = icmp ult i64 " + operand + R"(, 5
      br i1 %c, label %left, label %right
    left:
      br label %join
    right:
      br label %join
    join:
      %chosen = phi i64 [1, %left], [%n, %right]
      store i64 %chosen, ptr %data
      ret void)";
}

TEST(Divergence, AChoiceBetweenUniformValuesVariesOnlyIfItsBranchDiverges) {
  for (const bool diverges : {false, true}) {
    const WorkItemIr ir(diamond_on(diverges ? "%x" : "%n"));
    const auto divergence = divergence_of_lanes(ir.function);
    EXPECT_EQ(divergence.diverges(ir.block("start")), diverges);
    EXPECT_EQ(divergence.varies(ir.value("chosen")), diverges);
    EXPECT_EQ(divergence.linearization().has_all_lanes(ir.block("left")), !diverges);
    EXPECT_TRUE(divergence.linearization().has_all_lanes(ir.block("join")));
  }
}

TEST(Divergence, ACounterIsUniformInALoopThatLanesLeaveApartAndVariesAfterIt) {
  const WorkItemIr ir(R"(
      br label %loop
    loop:
      %i = phi i64 [0, %start], [%next, %loop]
      %next = add i64 %i, 1
      %more = icmp ult i64 %next, %x
      br i1 %more, label %loop, label %after
    after:
      %last = add i64 %next, 7
      store i64 %last, ptr %data
      ret void)");
  const auto divergence = divergence_of_lanes(ir.function);
  EXPECT_FALSE(divergence.varies(ir.value("i")));
  EXPECT_TRUE(divergence.varies(ir.value("last")));
  EXPECT_FALSE(divergence.linearization().has_all_lanes(ir.block("loop")));
}

TEST(Divergence, AShuffleFromOneLaneIsUniformAndAnAtomicUpdateOfOneObjectIsNot) {
  const WorkItemIr ir(R"(
    %word = trunc i64 %x to i32
    %broadcast = call i32 @__sluice_shuffle_32(i32 %word, i32 3)
    %permuted = call i32 @__sluice_shuffle_32(i32 %word, i32 %word)
    %ticket = atomicrmw add ptr %data, i32 1 monotonic
    ret void)");
  const auto divergence = divergence_of_lanes(ir.function);
  EXPECT_FALSE(divergence.varies(ir.value("broadcast")));
  EXPECT_TRUE(divergence.varies(ir.value("permuted")));
  EXPECT_TRUE(divergence.varies(ir.value("ticket")));
}

TEST(Strides, AreCertainWithoutOverflowAndGuardedAcrossADivision) {
  const WorkItemIr ir(R"(
    %narrow = trunc nsw i64 %x to i32
    %twice = shl nsw i32 %narrow, 1
    %index = sext i32 %twice to i64
    %address = getelementptr float, ptr %data, i64 %index
    %byte = trunc i64 %x to i8
    %wrapping = zext i8 %byte to i64
    %row = udiv i64 %x, %n
    %column = urem i64 %x, %n
    %square = mul i64 %x, %x
    ret void)");
  const auto divergence = divergence_of_lanes(ir.function);
  const vectorizer::Strides strides(ir.function, divergence, 16);
  const auto step_and_certainty = [&](llvm::StringRef name) {
    const vectorizer::Stride stride = strides.of(ir.value(name)).value();
    return std::pair(stride.step, stride.is_certain);
  };
  EXPECT_THAT(step_and_certainty("address"), testing::Pair(8, true));
  EXPECT_THAT(step_and_certainty("wrapping"), testing::Pair(1, false));
  EXPECT_THAT(step_and_certainty("row"), testing::Pair(0, false));
  EXPECT_THAT(step_and_certainty("column"), testing::Pair(1, false));
  EXPECT_FALSE(strides.of(ir.value("square")));
}

bool waits(const std::string& attempt) {
  const WorkItemIr ir("br label %loop\nloop:\n%seen = phi i32 [0, %start], [%old, %loop]\n" + attempt + R"(
      %again = icmp ne i32 %old, 0
      br i1 %again, label %loop, label %after
    after:
      ret void)");
  return vectorizer::find_wait(ir.function) != nullptr;
}

TEST(Waiting, LocksAndPolledFlagsWait) {
  EXPECT_TRUE(waits("%old = atomicrmw xchg ptr %data, i32 1 acquire"));
  EXPECT_TRUE(waits("%old = load volatile i32, ptr %data"));
  EXPECT_TRUE(waits("%old = atomicrmw add ptr %data, i32 0 monotonic"));
  EXPECT_TRUE(waits(R"(%pair = cmpxchg ptr %data, i32 0, i32 1 acquire monotonic
                       %old = extractvalue {i32, i1} %pair, 0)"));
}

TEST(Waiting, RetriesQueuesAndProbesDoNot) {
  EXPECT_FALSE(waits(R"(%pair = cmpxchg ptr %data, i32 %seen, i32 1 monotonic monotonic
                        %old = extractvalue {i32, i1} %pair, 0)"));
  EXPECT_FALSE(waits("%old = atomicrmw add ptr %data, i32 1 monotonic"));
  EXPECT_FALSE(waits(R"(%slot = getelementptr i32, ptr %data, i32 %seen
                        %old = atomicrmw xchg ptr %slot, i32 1 monotonic)"));
}

}  // namespace
}  // namespace sluice::compiler::test
