#pragma once

#include <cstdint>
#include <optional>

#include "tools/compiler/passes/vectorizer/divergence.hpp"

namespace sluice::compiler::vectorizer {

/// Says that lane `i` holds `base + i * step`, where `base` is a scalar. A pointer's step is in bytes.
struct Stride {
  /// How the base is found, and what has to be checked.
  enum class Rule {
    /// By the same operation on the operands' bases.
    linear,
    /// A sign or zero extension, which keeps the stride unless the lanes wrap around.
    extended,
    /// A quotient or a remainder, which has a stride while the lanes do not pass a multiple of the divisor.
    divided,
    /// From the vector itself, which is likely to have this stride, as a clamped index is.
    observed,
  };

  std::int64_t step = 0;
  /// Otherwise it holds only when a check at run time, its guard, says so.
  bool is_certain = true;
  Rule rule = Rule::linear;

  bool operator==(const Stride&) const = default;
};

/// By a load or a store.
inline unsigned bytes_accessed(const llvm::Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(&access));
}

/// Up to this many elements from lane to lane, loading all between and dropping it beats a gather.
inline constexpr std::int64_t widest_gap = 4;

/// A division by a uniform value, however it is spelled: a shift and a mask of low bits are divisions too.
struct Division {
  static std::optional<Division> of(const llvm::Instruction& instruction);

  /// Null for a shift by a variable.
  llvm::Value* divisor;
  bool gives_remainder;
  bool is_signed;
};

/// Finds the integers and pointers of a work-item function that step evenly from lane to lane. That is what
/// turns a gather into a load.
class Strides {
 public:
  Strides(llvm::Function& work_item, const Divergence& divergence, unsigned lanes);

  /// A uniform value has a step of zero.
  std::optional<Stride> of(const llvm::Value* value) const;
  /// Whether extending the value is the same as extending its operands, because it does not overflow.
  static bool extends_through(const llvm::Value* value, bool is_signed);
  static bool extends_signed(const llvm::CastInst& extension);

 private:
  std::optional<Stride> derive(const llvm::Instruction& instruction) const;
  std::optional<Stride> of_choice(llvm::ArrayRef<const llvm::Value*> choices, bool lanes_agree) const;
  std::optional<Stride> of_address(const llvm::GetElementPtrInst& address) const;
  std::optional<Stride> of_division(const llvm::Instruction& instruction, const Division& division) const;
  std::optional<Stride> of_binary(const llvm::Instruction& instruction) const;
  bool extends_certainly(const llvm::Value* value, bool is_signed) const;
  bool fits(const Stride& stride, const llvm::Type& type) const;

  const Divergence& divergence_;
  std::int64_t lanes_;
  /// Nothing for a value without a stride. A value that is absent has not been reached yet.
  llvm::DenseMap<const llvm::Value*, std::optional<Stride>> strides_;
};

}  // namespace sluice::compiler::vectorizer
