// Addresses that have no stride.

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "tools/compiler/passes/vectorizer/widening.hpp"
#include "tools/compiler/passes/vectorizer/work_item.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;

namespace {

/// An address as a uniform pointer plus multiples of 64-bit indices.
struct Sum {
  static std::optional<Sum> of(Value* address, const Divergence& divergence) {
    Sum sum{address};
    while (divergence.varies(sum.start)) {
      auto* const step = dyn_cast<GetElementPtrInst>(sum.start);
      if (!step || !step->collectOffset(step->getDataLayout(), 64, sum.terms, sum.constant))
        return std::nullopt;
      sum.start = step->getPointerOperand();
    }
    for (const auto& [index, factor] : sum.terms) {
      if (!index->getType()->isIntegerTy(64)) return std::nullopt;
      if (divergence.varies(index)) sum.varying.emplace_back(index, factor.getSExtValue());
    }
    return sum;
  }

  /// Without the terms that vary.
  Value* uniform_part(Widening& widening) const {
    VectorBuilder& builder = widening.builder;
    Value* part = builder.CreatePtrAdd(widening.scalar(start), builder.getInt(constant));
    for (const auto& [index, factor] : terms) {
      if (!widening.divergence.varies(index))
        part = builder.CreatePtrAdd(part, builder.CreateMul(widening.scalar(index), builder.getInt(factor)));
    }
    return part;
  }

  Value* start;
  /// Each index with its factor.
  SmallVector<std::pair<Value*, std::int64_t>, 2> varying = {};
  SmallMapVector<Value*, APInt, 4> terms = {};
  APInt constant{64, 0};
};

}  // namespace

std::optional<Butterfly> find_butterfly(Widening& widening, Value* address, std::int64_t element_bytes) {
  using namespace PatternMatch;
  const std::optional<Sum> sum = Sum::of(address, widening.divergence);
  if (!sum || sum->varying.size() != 1 || sum->varying[0].second != element_bytes) return std::nullopt;
  Value* const index = sum->varying[0].first;
  Value* consecutive = nullptr;
  Value* uniform = nullptr;
  if (!match(index, m_ZExtOrSExtOrSelf(m_Xor(m_Value(consecutive), m_Value(uniform))))) return std::nullopt;
  if (widening.divergence.varies(uniform)) std::swap(consecutive, uniform);
  const std::optional<Stride> stride = widening.strides.of(consecutive);
  if (widening.divergence.varies(uniform) || !stride || stride->step != 1) return std::nullopt;

  VectorBuilder& builder = widening.builder;
  const Base first = widening.base(consecutive);
  Value* const within = builder.CreateAnd(widening.scalar(uniform), builder.lanes() - 1);
  Value* const row = builder.CreateIntCast(
      builder.CreateXor(first.value, builder.CreateXor(widening.scalar(uniform), within)),
      builder.getInt64Ty(), isa<SExtInst>(index));
  Value* const is_aligned =
      builder.CreateFreeze(builder.CreateIsNull(builder.CreateAnd(first.value, builder.lanes() - 1)));
  return Butterfly{{builder.CreatePtrAdd(sum->uniform_part(widening),
                                         builder.CreateMul(row, builder.getInt64(element_bytes))),
                    builder.both(first.guard, is_aligned)},
                   builder.CreateXor(builder.sequence(builder.getInt32(0), 1),
                                     builder.splat(builder.CreateZExtOrTrunc(within, builder.getInt32Ty())))};
}

/// A gather takes one address and a vector of indices. With indices of 32 bits it is one instruction, and
/// with 64 it is two, so this looks for proof that they are small.
Value* addresses_for_gather(Widening& widening, Value* address) {
  const std::optional<Sum> sum = Sum::of(address, widening.divergence);
  if (!sum) return widening.vector(address);
  VectorBuilder& builder = widening.builder;

  Value* start = sum->uniform_part(widening);
  Align element(8);
  for (const auto& [index, factor] : sum->varying) element = commonAlignment(element, factor);

  const DataLayout& layout = widening.work_item.getDataLayout();
  Type* const wide = builder.wide(builder.getInt64Ty());
  Value* indices = Constant::getNullValue(wide);
  ConstantRange range(APInt(64, 0));
  for (const auto& [index, factor] : sum->varying) {
    const APInt elements(64, factor / static_cast<std::int64_t>(element.value()), true);
    indices = builder.CreateAdd(indices,
                                builder.CreateMul(widening.vector(index), ConstantInt::get(wide, elements)));
    const ConstantRange by_sign =
        ConstantRange::getFull(ComputeMaxSignificantBits(index, layout)).signExtend(128).truncate(64);
    const ConstantRange by_bits = ConstantRange::fromKnownBits(computeKnownBits(index, layout), true);
    range = range.add(by_sign.intersectWith(by_bits).multiply(elements));
  }

  Type* const elements = builder.getIntNTy(element.value() * 8);
  const auto narrowed = [&](Value* vector) {
    return builder.CreateSExt(builder.CreateTrunc(vector, builder.wide(builder.getInt32Ty())), wide);
  };
  // Local and private memory are small, whatever the indices look like.
  const bool is_small =
      is_in_local_memory(*address, widening.work_item) || isa<AllocaInst>(getUnderlyingObject(address));
  if (is_small || range.getMinSignedBits() <= 32) {
    indices = narrowed(indices);
  } else if (range.getActiveBits() <= 32) {
    // An unsigned index is a signed one from the middle of what it can reach.
    constexpr std::uint64_t half = std::uint64_t{1} << 31;
    start = builder.CreateGEP(elements, start, builder.getInt64(half));
    indices = narrowed(builder.CreateXor(indices, half));
  }
  return builder.CreateGEP(elements, start, indices);
}

}  // namespace sluice::compiler::vectorizer
