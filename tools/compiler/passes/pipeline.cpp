#include "tools/compiler/passes/pipeline.hpp"

#include <llvm/Passes/PassBuilder.h>

#include "tools/compiler/support/failure.hpp"

namespace sluice::compiler {

void run_passes(llvm::Module& module, std::string_view passes, llvm::TargetMachine* machine) {
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = false;
  tuning.LoopInterleaving = false;
  tuning.SLPVectorization = false;
  llvm::PassBuilder builder(machine, tuning);

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(components);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, components, modules);

  llvm::ModulePassManager pipeline;
  if (llvm::Error error = builder.parsePassPipeline(pipeline, passes))
    throw Failure(llvm::toString(std::move(error)));
  pipeline.run(module, modules);
}

}  // namespace sluice::compiler
