#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>
#include <string>
#include <string_view>

namespace sluice::compiler::vectorizer {

/// The ways in which the active lanes of a vector can reach memory.
enum class Access { masked_load, masked_store, gather, scatter };

/// A function of a vector math library.
struct VectorFunction {
  std::string symbol;
  unsigned lanes;
};

/// All that the passes know of a processor: one of its vector instruction sets.
class VectorUnit {
 public:
  virtual ~VectorUnit() = default;

  /// For remarks and symbols.
  virtual std::string_view name() const = 0;
  /// The width of a register.
  virtual unsigned bits() const = 0;
  /// Lets the function use this unit's instructions.
  virtual void enable_in(llvm::Function& function) const = 0;
  /// Whether there is an instruction for this access to elements of `bytes`.
  virtual bool has(Access access, unsigned bytes) const = 0;
  /// Whether it pays to test if all lanes are active, and then to make this access of plain ones.
  virtual bool prefers_plain(Access access, unsigned bytes) const = 0;
  virtual bool has_fused_multiply_add() const = 0;

  /// The widest form, of at most `lanes`, of the C function that is called `name` for double.
  virtual std::optional<VectorFunction> math(llvm::StringRef name, const llvm::Type& element,
                                             unsigned lanes) const = 0;

  // These take one register of 32-bit elements, and return null if the unit has nothing for the task.

  /// Element `indices[i]` of `words` for each `i`. Indices wrap around.
  virtual llvm::Value* permute(llvm::IRBuilderBase& builder, llvm::Value* words,
                               llvm::Value* indices) const = 0;
  /// `1 / sqrt(x)` to 14 bits or more.
  virtual llvm::Value* estimate_rsqrt(llvm::IRBuilderBase& builder, llvm::Value* floats) const = 0;
};

}  // namespace sluice::compiler::vectorizer
