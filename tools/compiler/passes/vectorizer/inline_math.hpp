#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace sluice::compiler::vectorizer {

struct Approximation {
  llvm::Value* value;
  /// A mask of the lanes whose arguments need the library after all; null if none can.
  llvm::Value* is_unusual = nullptr;
};

/// The commonest functions of floats, as straight code for a unit with fused multiply-add. A call of the
/// library costs as much again, since it saves no register. `name` is that of the C function for double.
/// Nothing for other functions. The errors stay below 2 ulp; for `pow` they stay below 3, and for `erf` 7.
std::optional<Approximation> inline_math(llvm::IRBuilderBase& builder, llvm::StringRef name,
                                         llvm::ArrayRef<llvm::Value*> arguments);

}  // namespace sluice::compiler::vectorizer
