// Calls of math functions, intrinsics and shuffles.

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include "tools/compiler/passes/vectorizer/builtins.hpp"
#include "tools/compiler/passes/vectorizer/inline_math.hpp"
#include "tools/compiler/passes/vectorizer/widening.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;

namespace {

/// Joins what `piece(first lane)` gives for every `count` lanes. Null if it gives null.
Value* in_pieces(VectorBuilder& builder, unsigned count, function_ref<Value*(unsigned)> piece) {
  SmallVector<Value*> pieces;
  for (unsigned first = 0; first < builder.lanes(); first += count) {
    pieces.push_back(piece(first));
    if (!pieces.back()) return nullptr;
  }
  return pieces.size() == 1 ? pieces.front() : concatenateVectors(builder, pieces);
}

Value* call_library(Widening& widening, const VectorFunction& found, ArrayRef<Value*> arguments) {
  VectorBuilder& builder = widening.builder;
  Type* const piece = FixedVectorType::get(arguments[0]->getType()->getScalarType(), found.lanes);
  FunctionCallee function = widening.work_item.getParent()->getOrInsertFunction(
      found.symbol, FunctionType::get(piece, SmallVector<Type*>(arguments.size(), piece), false));
  auto& declaration = *cast<Function>(function.getCallee());
  declaration.setDoesNotAccessMemory();
  declaration.setDoesNotThrow();
  declaration.setWillReturn();
  // Whatever an inactive lane holds might send the library down its slow path.
  const auto harmless = map_to_vector(arguments, [&](Value* argument) {
    return builder.CreateSelect(widening.mask, argument, ConstantFP::get(argument->getType(), 0.5));
  });
  return in_pieces(builder, found.lanes, [&](unsigned first) {
    return builder.CreateCall(function, map_to_vector(harmless, [&](Value* whole) {
                                return builder.slice(whole, first, found.lanes);
                              }));
  });
}

/// Null unless the unit's math library has the function.
Value* call_vector_math(Widening& widening, CallInst& call) {
  VectorBuilder& builder = widening.builder;
  const Function& callee = *call.getCalledFunction();
  Type* const type = call.getType();
  if (!callee.isDeclaration() ||
      any_of(call.args(), [&](Value* argument) { return argument->getType() != type; }))
    return nullptr;
  StringRef name = callee.getName();
  if (callee.isIntrinsic()) {
    name = Intrinsic::getBaseName(callee.getIntrinsicID()).drop_front(StringRef("llvm.").size());
  } else if (type->isFloatTy() && !name.consume_back("f")) {
    return nullptr;
  }
  const std::optional<VectorFunction> found = widening.unit.math(name, *type, builder.lanes());
  if (!found) return nullptr;

  const auto arguments =
      map_to_vector(call.args(), [&](Value* argument) { return widening.vector(argument); });
  const auto from_library = [&] { return call_library(widening, *found, arguments); };
  if (!type->isFloatTy() || !widening.unit.has_fused_multiply_add()) return from_library();
  const std::optional<Approximation> own = inline_math(builder, name, arguments);
  if (!own) return from_library();
  if (!own->is_unusual) return own->value;
  // Each lane's result depends on its own argument alone, whatever its neighbours have.
  return builder.choose(
      builder.CreateNot(builder.any(builder.both(widening.mask, builder.CreateFreeze(own->is_unusual)))),
      [&] { return own->value; },
      [&] { return builder.CreateSelect(own->is_unusual, from_library(), own->value); });
}

/// Null unless LLVM has the intrinsic for vectors.
Value* call_vector_intrinsic(Widening& widening, CallInst& call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  const auto* overflowing = dyn_cast<WithOverflowInst>(&call);
  if ((!isTriviallyVectorizable(id) && !overflowing) || call.getType()->isVectorTy()) return nullptr;
  SmallVector<Value*> arguments;
  for (const Use& argument : call.args()) {
    const bool stays_scalar = isVectorIntrinsicWithScalarOpAtArg(id, argument.getOperandNo(), nullptr);
    if (stays_scalar && widening.divergence.varies(argument)) return nullptr;
    arguments.push_back(stays_scalar ? widening.scalar(argument) : widening.vector(argument));
  }
  return widening.builder.CreateIntrinsic(widening.builder.wide(call.getType()), id, arguments,
                                          isa<FPMathOperator>(call) ? FMFSource(&call) : FMFSource());
}

/// One step of Newton's method brings the unit's estimate to within the 2 ulp that SYCL allows.
Value* widen_rsqrt(Widening& widening, Value* x) {
  VectorBuilder& builder = widening.builder;
  const unsigned count = widening.unit.bits() / 32;
  Value* const estimate = builder.lanes() < count ? nullptr
                                                  : in_pieces(
                                                        builder, count,
                                                        [&](unsigned first) {
                                                          return widening.unit.estimate_rsqrt(
                                                              builder, builder.slice(x, first, count));
                                                        });
  Constant* const one = ConstantFP::get(x->getType(), 1);
  if (!estimate) return builder.CreateFDiv(one, builder.CreateUnaryIntrinsic(Intrinsic::sqrt, x));
  Value* const error = builder.CreateFMA(builder.CreateFNeg(builder.CreateFMul(x, estimate)), estimate, one);
  Value* const better =
      builder.CreateFMA(builder.CreateFMul(estimate, ConstantFP::get(x->getType(), 0.5)), error, estimate);
  // The estimate is exact for zero and infinity, where the error is not a number.
  return builder.CreateSelect(builder.CreateFCmpORD(error, error), better, estimate);
}

/// For 32-bit words, with indices that are below the number of lanes.
Value* permute_words(Widening& widening, Value* words, Value* indices) {
  VectorBuilder& builder = widening.builder;
  const unsigned count = widening.unit.bits() / 32;
  const auto register_at = [&](Value* vector, unsigned first) {
    SmallVector<int> elements;
    for (unsigned i = 0; i != count; ++i) elements.push_back(static_cast<int>((first + i) % builder.lanes()));
    return builder.CreateShuffleVector(vector, elements);
  };
  Value* const permuted = in_pieces(builder, count, [&](unsigned first) -> Value* {
    Value* const wanted = register_at(indices, first);
    Value* found = nullptr;
    for (unsigned source = 0; source < builder.lanes(); source += count) {
      Value* const here = widening.unit.permute(builder, register_at(words, source), wanted);
      if (!here) return nullptr;
      Value* const is_here = builder.CreateICmpUGE(wanted, ConstantInt::get(wanted->getType(), source));
      found = found ? builder.CreateSelect(is_here, here, found) : here;
    }
    return found;
  });
  if (permuted) return builder.slice(permuted, 0, builder.lanes());

  AllocaInst* const table = builder.temporary(words->getType());
  builder.CreateStore(words, table);
  return builder.CreateMaskedGather(words->getType(), builder.CreateGEP(builder.getInt32Ty(), table, indices),
                                    Align(4));
}

}  // namespace

Value* permute_lanes(Widening& widening, Value* values, Value* sources) {
  VectorBuilder& builder = widening.builder;
  if (isa<ConstantDataVector, ConstantAggregateZero>(sources)) {
    SmallVector<int> elements;
    ShuffleVectorInst::getShuffleMask(cast<Constant>(builder.CreateAnd(sources, builder.lanes() - 1)),
                                      elements);
    return builder.CreateShuffleVector(values, elements);
  }
  const unsigned bits = values->getType()->getScalarSizeInBits();
  Value* const integers = builder.CreateBitCast(values, builder.wide(builder.getIntNTy(bits)));
  Value* const indices = builder.CreateAnd(builder.CreateFreeze(sources), builder.lanes() - 1);
  const auto word_at = [&](std::uint64_t bit) {
    Value* const words = builder.CreateZExtOrTrunc(builder.CreateLShr(integers, bit), indices->getType());
    return builder.CreateShl(
        builder.CreateZExtOrTrunc(permute_words(widening, words, indices), integers->getType()), bit);
  };
  return builder.CreateBitCast(bits <= 32 ? word_at(0) : builder.CreateOr(word_at(0), word_at(32)),
                               values->getType());
}

Value* widen_call(Widening& widening, CallInst& call) {
  if (builtin_of(call) == Builtin::rsqrt)
    return widen_rsqrt(widening, widening.vector(call.getArgOperand(0)));
  if (call.getCalledFunction()) {
    if (Value* result = call_vector_math(widening, call)) return result;
    if (Value* result = call_vector_intrinsic(widening, call)) return result;
  }
  return widening.replicate(call);
}

Value* widen_shuffle(Widening& widening, CallInst& call) {
  VectorBuilder& builder = widening.builder;
  Value* const given = call.getArgOperand(0);
  Value* const source = call.getArgOperand(1);
  if (!widening.divergence.varies(given)) return widening.scalar(given);
  // A lane may ask an inactive one.
  Value* const values = builder.CreateFreeze(widening.vector(given));
  if (!widening.divergence.varies(source))
    return builder.CreateExtractElement(values,
                                        builder.CreateAnd(widening.scalar(source), builder.lanes() - 1));
  return permute_lanes(widening, values, widening.vector(source));
}

}  // namespace sluice::compiler::vectorizer
