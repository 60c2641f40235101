// The passes of -fsanitize=sycl, as a plugin for clang's pipeline.
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

#include "tools/compiler/instrumentation/lowering.hpp"
#include "tools/compiler/instrumentation/marks.hpp"

namespace sluice::compiler {
namespace {

void add_passes(llvm::PassBuilder& builder) {
  using llvm::OptimizationLevel;
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager& passes, OptimizationLevel) { passes.addPass(PlaceMarks()); });
  builder.registerCGSCCOptimizerLateEPCallback([](llvm::CGSCCPassManager& passes, OptimizationLevel level) {
    if (level != OptimizationLevel::O0)
      passes.addPass(llvm::createCGSCCToFunctionPassAdaptor(DropPrivateMarks()));
  });
  builder.registerOptimizerLastEPCallback([](llvm::ModulePassManager& passes, OptimizationLevel,
                                             llvm::ThinOrFullLTOPhase) { passes.addPass(LowerMarks()); });
}

}  // namespace
}  // namespace sluice::compiler

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "sluice-checker", "1", &sluice::compiler::add_passes};
}
