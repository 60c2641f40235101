#include "tools/compiler/passes/vectorizer/vectorize.hpp"

#include "test/compiler/passes/work_item_ir.hpp"
#include "tools/compiler/passes/pipeline.hpp"
#include "tools/compiler/passes/vectorizer/guards.hpp"
#include "tools/compiler/passes/vectorizer/private_memory.hpp"

namespace sluice::compiler::test {
namespace {

using testing::AllOf;

std::string vectorized(const std::string& body, const vectorizer::VectorUnit& unit = avx512()) {
  const WorkItemIr ir(body);
  vectorizer::spread_private_memory(ir.function, 16);
  run_passes(ir.function, "instcombine<no-verify-fixpoint>");
  vectorizer::vectorize(ir.function, unit, 16);
  run_passes(ir.function, "instcombine<no-verify-fixpoint>,simplifycfg");
  return ir.text();
}

/// Doubles the float at `%index`.
const std::string doubling = R"(
  %address = getelementptr float, ptr %data, i64 %index
  %old = load float, ptr %address
  %new = fadd float %old, %old
  store float %new, ptr %address
  ret void)";

TEST(Vectorize, NeighboursAreOneLoadAndOneStore) {
  EXPECT_THAT(vectorized("%index = add i64 %x, %n" + doubling),
              AllOf(HasSubstr("masked.load.v16f32"), HasSubstr("fadd <16 x float>"),
                    HasSubstr("masked.store.v16f32"), Not(HasSubstr("gather"))));
}

TEST(Vectorize, AVectorThatPassesAGuardWholeIsTestedByScalars) {
  const WorkItemIr ir(R"(
    %index = add i64 %x, 1
    %inside = icmp ult i64 %index, %n
    br i1 %inside, label %work, label %end
  end:
    ret void
  work:)" + doubling);
  llvm::Function* const copy = vectorizer::copy_behind_guards(ir.function, 16);
  ASSERT_NE(copy, nullptr);
  vectorizer::vectorize(*copy, avx512(), 16);
  run_passes(*copy, "instcombine<no-verify-fixpoint>,simplifycfg");
  EXPECT_THAT(ir.text(copy),
              AllOf(HasSubstr("fadd <16 x float>"), HasSubstr("store i8 1"), Not(HasSubstr("<16 x i64>"))));
}

TEST(Vectorize, ATestThatComesAfterAStoreOrPicksOneWorkItemIsNoGuard) {
  const std::string rest =
      "\nbr i1 %test, label %work, label %end\nend:\nret void\nwork:\n%index = add i64 %x, 1" + doubling;
  for (const char* test :
       {"store i8 0, ptr %data\n%test = icmp ult i64 %x, %n", "%test = icmp eq i64 %x, %n"})
    EXPECT_EQ(vectorizer::copy_behind_guards(WorkItemIr(test + rest).function, 16), nullptr) << test;
}

TEST(Vectorize, AFlatIndexThatIsSplitLoadsAtOnceUnlessARowEnds) {
  EXPECT_THAT(vectorized("%index = urem i64 %x, %n" + doubling),
              AllOf(HasSubstr("masked.load"), HasSubstr("masked.gather")));
}

TEST(Vectorize, ScatteredElementsAreGatheredOnlyByAUnitThatCan) {
  const std::string body = "%index = mul i64 %x, %x" + doubling;
  EXPECT_THAT(vectorized(body), AllOf(HasSubstr("masked.gather"), HasSubstr("masked.scatter")));
  EXPECT_THAT(vectorized(body, sse2()), AllOf(HasSubstr("fadd <16 x float>"), Not(HasSubstr("masked."))));
}

TEST(Vectorize, OnlyAFewScatteredStoresAreSpelledOutLaneByLane) {
  const auto with_stores = [](int count) {
    std::string body = "%index = mul i64 %x, %x\n%p = getelementptr i8, ptr %data, i64 %index\n";
    for (int i = 0; i != count; ++i)
      body += fmt::format("%p{0} = getelementptr i8, ptr %p, i64 {1}\nstore i8 {0}, ptr %p{0}\n", i, 9 * i);
    return vectorized(body + "ret void");
  };
  EXPECT_THAT(with_stores(4), HasSubstr("extractelement"));
  EXPECT_THAT(with_stores(100), Not(HasSubstr("extractelement")));
}

TEST(Vectorize, MathCallsTheLibraryInPiecesOfARegister) {
  const std::string body = R"(
    %real = uitofp i64 %x to float
    %power = call float @tanhf(float %real)
    %address = getelementptr float, ptr %data, i64 %x
    store float %power, ptr %address
    ret void)";
  EXPECT_THAT(vectorized(body), HasSubstr("call <16 x float> @_ZGVeN16v_tanhf"));
  EXPECT_THAT(vectorized(body, sse2()), HasSubstr("call <4 x float> @_ZGVbN4v_tanhf"));
}

TEST(Vectorize, AnUnknownFunctionIsCalledOnceForEachActiveLane) {
  EXPECT_THAT(
      vectorized("%own = getelementptr i8, ptr %data, i64 %x\ncall void @unknown(ptr %own)\nret void"),
      AllOf(HasSubstr("llvm.cttz"), HasSubstr("call void @unknown")));
}

TEST(Vectorize, AtomicsTakeOneLockForOneObjectAndNoneInLocalMemory) {
  EXPECT_THAT(vectorized("%old = atomicrmw add ptr %data, i64 %x monotonic\nret void"),
              AllOf(HasSubstr("vector.reduce.add"), HasSubstr("atomicrmw add"), Not(HasSubstr("llvm.cttz"))));
  EXPECT_THAT(vectorized(R"(
      %local = call ptr @__sluice_local_memory()
      %old = atomicrmw add ptr %local, i64 %x monotonic
      ret void)"),
              AllOf(HasSubstr("store i64"), Not(HasSubstr("atomicrmw"))));
}

const std::string private_array = R"(
  %array = alloca [8 x i32], align 4
  call void @llvm.memset(ptr align 4 %array, i8 0, i64 32, i1 false)
  %element = getelementptr i32, ptr %array, i64 %n
  %word = trunc i64 %x to i32
  store i32 %word, ptr %element
  %first = load i32, ptr %array
  store volatile i32 %first, ptr %data
)";

TEST(PrivateMemory, EqualIndicesOfAnArrayMakeOneVector) {
  EXPECT_THAT(vectorized(private_array + "ret void"),
              AllOf(HasSubstr("alloca [512 x i8]"), HasSubstr("masked.store.v16i32"),
                    Not(HasSubstr("scatter")), Not(HasSubstr("memset"))));
}

TEST(PrivateMemory, AnArrayWhoseAddressEscapesStaysInOnePieceForEachLane) {
  EXPECT_THAT(vectorized(private_array + "call void @unknown(ptr %array)\nret void"),
              AllOf(HasSubstr("alloca [512 x i8]"), HasSubstr("scatter"), HasSubstr("memset")));
}

}  // namespace
}  // namespace sluice::compiler::test
