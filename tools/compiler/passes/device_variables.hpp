#pragma once

#include <string>

#include "tools/compiler/passes/ir.hpp"

/// The variables that kernels may change, on a device that does not share the host's memory.
namespace sluice::compiler {

/// Before any optimization, which would take them to be in global memory.
void move_group_variables_to_local_memory(llvm::Module& module);

struct KernelWithGlobals {
  llvm::Function& kernel;
  /// Null-terminated, in the order of the parameters.
  std::string symbols;
};

/// Gives the kernel a 64-bit parameter with the address of each device_global that it uses. If there are any,
/// a new function takes its place.
KernelWithGlobals pass_device_globals(llvm::Function& kernel);

}  // namespace sluice::compiler
