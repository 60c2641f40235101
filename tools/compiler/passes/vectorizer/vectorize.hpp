#pragma once

#include <llvm/IR/Function.h>

#include "tools/compiler/passes/vectorizer/divergence.hpp"
#include "tools/compiler/passes/vectorizer/vector_unit.hpp"

namespace sluice::compiler::vectorizer {

/// What differs between the lanes of a vector that runs a work-item function.
Divergence divergence_of_lanes(llvm::Function& work_item);

/// Turns a work-item function into one that runs `lanes` consecutive work-items at once, each in a lane. Its
/// private memory must have been spread over the lanes. Barriers stay, as calls that the whole vector makes.
void vectorize(llvm::Function& work_item, const VectorUnit& unit, unsigned lanes);

}  // namespace sluice::compiler::vectorizer
