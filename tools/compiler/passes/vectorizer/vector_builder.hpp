#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>

#include <cstdint>

namespace sluice::compiler::vectorizer {

/// Builds code for all the lanes of a vector at once.
///
/// The wide form of a scalar type is a vector of it. That of a structure, an array or a short vector is an
/// aggregate of the wide forms of its parts. A mask is a vector of `i1`. Inactive lanes may hold poison.
class VectorBuilder : public llvm::IRBuilder<> {
 public:
  using Emitter = llvm::function_ref<llvm::Value*()>;

  VectorBuilder(llvm::LLVMContext& context, unsigned lanes) : IRBuilder(context), lanes_(lanes) {}

  unsigned lanes() const { return lanes_; }
  llvm::Type* wide(llvm::Type* type) const;

  llvm::Value* splat(llvm::Value* scalar);
  /// `base + i * step` in lane `i`.
  llvm::Value* sequence(llvm::Value* base, std::int64_t step);
  /// For wide values of any type. `condition` is a mask or a scalar.
  llvm::Value* blend(llvm::Value* condition, llvm::Value* if_true, llvm::Value* if_false);
  /// Lanes `[first, first + count)` of a vector.
  llvm::Value* slice(llvm::Value* vector, unsigned first, unsigned count);

  /// For masks and for scalars. The second may be poison where the first is false.
  llvm::Value* both(llvm::Value* first, llvm::Value* second);
  llvm::Value* any(llvm::Value* mask) { return CreateIsNotNull(bits_of(mask)); }
  llvm::Value* all(llvm::Value* mask) { return CreateIsNull(CreateNot(bits_of(mask))); }
  llvm::Value* last_active(llvm::Value* mask);

  /// Branches between two pieces of code, of which the first is the likely one. They give values of one type,
  /// or both give null.
  llvm::Value* choose(llvm::Value* condition, Emitter likely, Emitter otherwise);
  /// A loop over the active lanes, in order. There must be some.
  void for_each_lane(llvm::Value* mask, llvm::function_ref<void(llvm::Value* lane)> body);

  llvm::BasicBlock* new_block(const llvm::Twine& name = "");
  /// A variable that holds nothing across a barrier.
  llvm::AllocaInst* temporary(llvm::Type* type);
  static bool is_temporary(const llvm::AllocaInst& variable);

  /// One lane of a wide value in memory, whose scalar type is `type`.
  llvm::Value* load_lane(llvm::Type* type, llvm::Value* address, llvm::Value* lane);
  void store_lane(llvm::Value* scalar, llvm::Value* address, llvm::Value* lane);
  /// Whether a vector of this type lies in memory as an array of it does.
  static bool is_plain(const llvm::Type& type);

 private:
  llvm::Value* bits_of(llvm::Value* mask) { return CreateBitCast(mask, getIntNTy(lanes_)); }
  llvm::Value* part_of(llvm::Value* scalar, unsigned index);

  unsigned lanes_;
};

}  // namespace sluice::compiler::vectorizer
