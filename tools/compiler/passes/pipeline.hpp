#pragma once

#include <string_view>

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace sluice::compiler {

/// Runs LLVM's own passes, written as for `opt -passes=`. The default pipelines neither vectorize nor
/// interleave loops here: kernels are vectorized across work-items.
void run_passes(llvm::Module& module, std::string_view passes, llvm::TargetMachine* machine = nullptr);
/// The same for passes over one function.
void run_passes(llvm::Function& function, std::string_view passes);

}  // namespace sluice::compiler
