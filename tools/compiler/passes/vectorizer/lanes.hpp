#pragma once

#include <llvm/IR/Function.h>

#include <optional>
#include <string>

#include "tools/compiler/passes/vectorizer/vector_unit.hpp"

/// How many work-items to run at once, where sub-groups do not decide it.
namespace sluice::compiler::vectorizer {

/// Why a kernel is not compiled in a faster way.
struct Obstacle {
  std::string reason;
  /// As `file:line:column`; empty if no line is to blame.
  std::string location = {};
};

/// Why work-items must not share a vector, if so.
std::optional<Obstacle> forbids_vectors(llvm::Function& work_item);
/// Why they would be slower in a vector than one by one, if so.
std::optional<Obstacle> discourages_vectors(llvm::Function& work_item);

/// `rows_are_long` if the work-items have one dimension.
unsigned preferred_lanes(llvm::Function& work_item, const VectorUnit& unit, bool rows_are_long);

}  // namespace sluice::compiler::vectorizer
