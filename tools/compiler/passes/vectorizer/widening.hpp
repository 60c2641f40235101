#pragma once

#include "tools/compiler/passes/vectorizer/divergence.hpp"
#include "tools/compiler/passes/vectorizer/strides.hpp"
#include "tools/compiler/passes/vectorizer/vector_builder.hpp"
#include "tools/compiler/passes/vectorizer/vector_unit.hpp"

namespace sluice::compiler::vectorizer {

/// The first lane of a value with a stride.
struct Base {
  llvm::Value* value = nullptr;
  /// An `i1` that says whether the active lanes do have the stride.
  llvm::Value* guard = nullptr;
};

/// Turns the instructions of one work-item into those of a vector, and remembers what each has become.
class Widening {
 public:
  Widening(llvm::Function& work_item, const Divergence& divergence, const VectorUnit& unit, unsigned lanes);

  /// Emits the instruction, which is neither a phi nor a terminator, for the lanes of `mask`.
  void widen(llvm::Instruction& instruction);

  /// What a uniform value has become.
  llvm::Value* scalar(llvm::Value* value) const { return bases_.lookup_or(value, Base{value}).value; }
  /// For a value with a stride, as a uniform one is.
  Base base(llvm::Value* value);
  /// For any value.
  llvm::Value* vector(llvm::Value* value);

  void define(const llvm::Value& value, Base base) { bases_[&value] = base; }
  void define(const llvm::Value& value, llvm::Value* vector) { vectors_[&value] = vector; }

  /// A copy of the instruction, with `replace(operand)` for each operand.
  llvm::Instruction* copy(const llvm::Instruction& instruction,
                          llvm::function_ref<llvm::Value*(llvm::Value*)> replace);
  /// Runs the instruction for one active lane after another, which is right for any instruction, and slow.
  /// `adapt` may replace each lane's copy, and returns what is left of it.
  llvm::Value* replicate(llvm::Instruction& instruction,
                         llvm::function_ref<llvm::Value*(llvm::Instruction&)> adapt = nullptr);

  llvm::Function& work_item;
  const Divergence& divergence;
  const Strides strides;
  const VectorUnit& unit;
  /// Spelling each of them out lane by lane would take seconds to compile.
  const bool has_many_scattered_accesses;
  VectorBuilder builder;
  /// The active lanes, of which there is always at least one.
  llvm::Value* mask = nullptr;

 private:
  bool defer(const llvm::Instruction& instruction);

  llvm::DenseMap<const llvm::Value*, Base> bases_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> vectors_;
  /// Values whose vectors are made where they are used, and how many instructions that takes.
  llvm::DenseMap<const llvm::Value*, unsigned> deferred_;
};

// The parts of `Widening::widen`, for instructions that vary. Each returns the wide result, if there is one.

/// In bases.cpp. With the rule `observed`, the value's vector must have been defined.
Base derive_base(Widening& widening, llvm::Instruction& instruction, const Stride& stride);
llvm::Value* widen_arithmetic(Widening& widening, llvm::Instruction& instruction);
/// In addresses.cpp. The same as `widening.vector(address)`, in the form that is cheapest to gather from.
llvm::Value* addresses_for_gather(Widening& widening, llvm::Value* address);
/// The lanes' addresses are those of one row of elements in another order, as in a butterfly network.
struct Butterfly {
  /// The start of the row, and whether the lanes do stay within it.
  Base row;
  /// Lane `i` has element `partners[i]`, and the other way round.
  llvm::Value* partners;
};
/// In addresses.cpp. For an index that is a consecutive one, exclusive-or a uniform one.
std::optional<Butterfly> find_butterfly(Widening& widening, llvm::Value* address, std::int64_t element_bytes);
/// In guards.cpp. A scalar that is true only if the condition has the expected value in every lane.
llvm::Value* holds_in_all_lanes(Widening& widening, llvm::Value* condition, bool expected);
/// For loads, stores and atomic operations.
llvm::Value* widen_access(Widening& widening, llvm::Instruction& instruction);
llvm::Value* widen_call(Widening& widening, llvm::CallInst& call);
/// Lane `i` of the result is lane `sources[i]` of `values`, which are numbers of at most 64 bits.
llvm::Value* permute_lanes(Widening& widening, llvm::Value* values, llvm::Value* sources);
/// For a shuffle that is uniform, the result is its scalar.
llvm::Value* widen_shuffle(Widening& widening, llvm::CallInst& call);

}  // namespace sluice::compiler::vectorizer
