#include <fmt/format.h>

#include "test/compiler/passes/ir_text.hpp"
#include "tools/compiler/passes/pipeline.hpp"
#include "tools/compiler/targets/spirv/assembly.hpp"
#include "tools/compiler/targets/spirv/barrier_joins.hpp"
#include "tools/compiler/targets/spirv/binary.hpp"
#include "tools/compiler/targets/spirv/id_ranges.hpp"
#include "tools/compiler/targets/spirv/lowering.hpp"
#include "tools/compiler/targets/spirv/tuning.hpp"

namespace sluice::compiler::test {
namespace {

TEST(SpirvLowering, OddIntegersAreComputedInTheNextLargerType) {
  const auto module = parse(R"(
    define spir_kernel void @kernel(ptr %p) {
      %x = load i24, ptr %p
      %y = sdiv i24 %x, 3
      store i24 %y, ptr %p
      ret void
    })");
  lower_for_spirv(*module);
  EXPECT_THAT(text_of(*module), Not(HasSubstr("i24")));
  EXPECT_THAT(text_of(*module), HasSubstr("sdiv i32"));
}

TEST(SpirvLowering, NothingIsAssumedOfAWideIntegerThatComesFromEitherOfTwoBlocks) {
  const auto module = parse(R"(
    define spir_kernel void @kernel(ptr %p, i1 %c) {
    entry:
      %x = load i128, ptr %p
      br i1 %c, label %other, label %join
    other:
      br label %join
    join:
      %either = phi i128 [%x, %entry], [0, %other]
      %is_zero = icmp eq i128 %either, 0
      %byte = zext i1 %is_zero to i8
      store i8 %byte, ptr %p
      ret void
    })");
  lower_for_spirv(*module);
  EXPECT_THAT(text_of(*module), HasSubstr("store i8 %"));
}

TEST(SpirvLowering, ALocalVariableMayHaveATypeThatSpirvLacks) {
  const auto module = parse(R"(
    @shared = internal addrspace(3) global i128 undef, align 16
    define spir_kernel void @kernel() {
      store i128 1, ptr addrspace(3) @shared
      ret void
    })");
  lower_for_spirv(*module);
  EXPECT_THAT(spirv_assembly(*module), HasSubstr("Alignment 16"));
}

TEST(SpirvLowering, OnlyANegationThatABarrierMayFollowIsHidden) {
  const auto module = parse(R"(
    declare void @__spirv_ControlBarrier()
    define spir_kernel void @kernel(ptr %p, ptr %launch, float %x) {
      %early = fneg float %x
      call void @__spirv_ControlBarrier()
      br label %last
    last:
      %late = fneg float %early
      store float %late, ptr %p
      ret void
    })");
  lower_for_spirv(*module);
  EXPECT_THAT(text_of(*module), Not(HasSubstr("fneg float %x")));
  EXPECT_THAT(text_of(*module), HasSubstr("%late = fneg"));
}

TEST(SpirvLowering, EachKernelOwnsItsLocalVariables) {
  const auto module = parse(R"(
    @shared = internal addrspace(3) global i32 undef
    define spir_kernel void @kernel() {
      store i32 1, ptr addrspace(3) @shared
      unreachable
    })");
  lower_for_spirv(*module);
  EXPECT_THAT(text_of(*module), HasSubstr("store i32 1, ptr addrspace(3) @kernel.local1"));
  EXPECT_THAT(text_of(*module), Not(HasSubstr("unreachable")));
}

TEST(SpirvLowering, AnAtomicUpdateWithoutAnInstructionBecomesALoop) {
  const auto module = parse(R"(
    define spir_kernel void @kernel(ptr addrspace(1) %p) {
      atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
      atomicrmw fadd ptr addrspace(1) %p, float 1.0 seq_cst
      ret void
    })");
  lower_for_spirv(*module);
  EXPECT_THAT(text_of(*module), Not(HasSubstr("atomicrmw")));
  EXPECT_THAT(text_of(*module), HasSubstr("__spirv_AtomicIAdd"));
  EXPECT_THAT(text_of(*module), HasSubstr("__spirv_AtomicCompareExchange"));
}

TEST(BarrierJoins, TheBlockAfterAConditionalBarrierIsMarked) {
  const auto module = parse(R"(
    declare void @__spirv_ControlBarrier()
    define void @wait() {
      call void @__spirv_ControlBarrier()
      ret void
    }
    define void @kernel(i1 %c) {
      br i1 %c, label %waits, label %join
    waits:
      call void @wait()
      br label %join
    join:
      ret void
    })");
  keep_barrier_joins(*module);
  EXPECT_THAT(text_of(*module), testing::ContainsRegex("join:[^\n]*\n *call void @llvm.sideeffect"));
  EXPECT_TRUE(module->getFunction("llvm.sideeffect")->hasOneUse());
}

TEST(SpirvLowering, ALocalIdNeedsNoMaskToBeUnsignedButAGlobalIdDoes) {
  const auto module = parse(R"(
    declare i64 @_Z32__spirv_BuiltInLocalInvocationIdi(i32)
    declare i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32)
    define i64 @sum() {
      %local = call i64 @_Z32__spirv_BuiltInLocalInvocationIdi(i32 0)
      %global = call i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 0)
      %a = and i64 %local, 4294967295
      %b = and i64 %global, 4294967295
      %sum = add i64 %a, %b
      ret i64 %sum
    })");
  bound_local_ids(*module);
  run_passes(*module, "function(instcombine)");
  EXPECT_THAT(text_of(*module), Not(HasSubstr("and i64 %local")));
  EXPECT_THAT(text_of(*module), HasSubstr("and i64 %global"));
  EXPECT_TRUE(narrows_global_id(*module->getFunction("sum")));

  bound_global_ids(*module);
  run_passes(*module, "function(instcombine)");
  EXPECT_FALSE(narrows_global_id(*module->getFunction("sum")));
}

TEST(SpirvAssembly, TheTunedFormSaysWhatCannotWrapUnlessItWasFrozen) {
  const auto module = parse(R"(
    define spir_kernel void @kernel(ptr addrspace(1) %p, i32 %x) {
      %sum = add nsw i32 %x, 1
      store i32 %sum, ptr addrspace(1) %p
      %product = mul nuw i32 %x, 3
      %frozen = freeze i32 %product
      store i32 %frozen, ptr addrspace(1) %p
      ret void
    })");
  const auto tuned = split_off_tuned_spirv(*module);
  lower_for_spirv(*module);
  EXPECT_THAT(spirv_assembly(*module), Not(HasSubstr("Wrap")));
  lower_for_spirv(*tuned);
  const std::string assembly = spirv_assembly(*tuned);
  EXPECT_THAT(assembly, HasSubstr("NoSignedWrap"));
  EXPECT_THAT(assembly, Not(HasSubstr("NoUnsignedWrap")));
  EXPECT_NO_THROW(assemble_and_validate(assembly));
}

TEST(SpirvLowering, TheTunedFormAddsWhatHasNoBitInCommon) {
  const auto module = parse(R"(
    define spir_kernel void @kernel(ptr addrspace(1) %p, i32 %row, i32 %column) {
      %index = or disjoint i32 %row, %column
      %bits = or i32 %index, 5
      store i32 %bits, ptr addrspace(1) %p
      ret void
    })");
  const auto tuned = split_off_tuned_spirv(*module);
  lower_for_spirv(*tuned);
  EXPECT_THAT(text_of(*tuned), HasSubstr("add nuw nsw i32 %row, %column"));
  EXPECT_THAT(text_of(*tuned), HasSubstr("%bits = or i32"));
}

TEST(SpirvAssembly, AGroupInstructionKeepsItsOperation) {
  for (const auto& [number, name] :
       {std::pair{"0", " Reduce "}, {"1", " InclusiveScan "}, {"2", " ExclusiveScan "}}) {
    const auto module = parse(fmt::format(R"(
      declare i32 @_Z17__spirv_GroupIAddiij(i32, i32, i32)
      define spir_kernel void @kernel(ptr addrspace(1) %p, i32 %x) {{
        %sum = call i32 @_Z17__spirv_GroupIAddiij(i32 2, i32 {}, i32 %x)
        store i32 %sum, ptr addrspace(1) %p
        ret void
      }})",
                                          number));
    lower_for_spirv(*module);
    EXPECT_THAT(spirv_assembly(*module), HasSubstr(name));
  }
}

TEST(SpirvAssembly, TakesOnlyWhatHasBeenLoweredAndValidatesIt) {
  const auto module = parse(R"(
    define spir_kernel void @kernel(ptr addrspace(1) %p) {
      %x = load i128, ptr addrspace(1) %p
      %y = add i128 %x, 1
      store i128 %y, ptr addrspace(1) %p
      ret void
    })");
  EXPECT_THROW(spirv_assembly(*module), Untranslatable);
  lower_for_spirv(*module);
  const std::string assembly = spirv_assembly(*module);
  EXPECT_THAT(assembly, HasSubstr("OpIAdd"));
  EXPECT_THAT(assemble_and_validate(assembly), testing::StartsWith("\x03\x02\x23\x07"));
  EXPECT_THROW(assemble_and_validate(assembly + "OpReturn"), Failure);
}

}  // namespace
}  // namespace sluice::compiler::test
