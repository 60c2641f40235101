#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/compiler/passes/ir.hpp"
#include "tools/compiler/passes/vectorizer/lanes.hpp"

/// Which kernels can run as their device pass compiled them. The others run as the host pass did.
namespace sluice::compiler {

/// What the headers made of work-items in a device pass.
enum class WorkItems { in_vectors, on_fibers };

/// All functions and variables that the entry point refers to, however indirectly, nearest first.
std::vector<const llvm::GlobalValue*> reachable_from(const llvm::Function& entry_point);

/// Whether it needs a SYCL_EXTERNAL function that the module lacks.
bool calls_other_files(const llvm::Function& entry_point);

/// For work-items in vectors, all calls must have been inlined that can be.
std::optional<vectorizer::Obstacle> find_obstacle(const llvm::Function& entry_point, WorkItems work_items);

}  // namespace sluice::compiler
