#include "tools/compiler/passes/pipeline.hpp"

#include <llvm/Passes/PassBuilder.h>

#include "tools/compiler/support/failure.hpp"

namespace sluice::compiler {
namespace {

template <typename Unit>
void run_on(Unit& unit, std::string_view passes, llvm::TargetMachine* machine) {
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

  llvm::PassManager<Unit> pipeline;
  if (llvm::Error error = builder.parsePassPipeline(pipeline, passes))
    throw Failure(llvm::toString(std::move(error)));
  pipeline.run(unit, std::get<llvm::AnalysisManager<Unit>&>(std::tie(functions, modules)));
}

}  // namespace

void run_passes(llvm::Module& module, std::string_view passes, llvm::TargetMachine* machine) {
  run_on(module, passes, machine);
}

void run_passes(llvm::Function& function, std::string_view passes) { run_on(function, passes, nullptr); }

}  // namespace sluice::compiler
