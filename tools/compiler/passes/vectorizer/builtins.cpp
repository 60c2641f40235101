#include "tools/compiler/passes/vectorizer/builtins.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;

std::optional<Builtin> builtin_of(const Function& function) {
  StringRef name = function.getName();
  if (!name.consume_front("__sluice_")) return std::nullopt;
  return StringSwitch<std::optional<Builtin>>(name)
      .Case("work_items", Builtin::work_items)
      .Case("local_id", Builtin::local_id)
      .Case("local_size", Builtin::local_size)
      .Case("global_id", Builtin::global_id)
      .Case("local_memory", Builtin::local_memory)
      .Case("lane", Builtin::lane)
      .Case("lanes", Builtin::lanes)
      .Case("active_lanes", Builtin::active_lanes)
      .Case("sub_group_size", Builtin::sub_group_size)
      .Case("barrier", Builtin::barrier)
      .Case("sub_group_barrier", Builtin::sub_group_barrier)
      .Case("shuffle_32", Builtin::shuffle)
      .Case("shuffle_64", Builtin::shuffle)
      .Case("rsqrt", Builtin::rsqrt)
      .Case("all_lanes", Builtin::all_lanes)
      .Default(std::nullopt);
}

std::optional<Builtin> builtin_of(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  return call && call->getCalledFunction() ? builtin_of(*call->getCalledFunction()) : std::nullopt;
}

std::vector<CallInst*> calls_of(Builtin builtin, Function& function) {
  std::vector<CallInst*> calls;
  for (Instruction& instruction : instructions(function)) {
    if (builtin_of(instruction) == builtin) calls.push_back(cast<CallInst>(&instruction));
  }
  return calls;
}

void define_builtin(Builtin builtin, Function& function, unsigned value) {
  for (CallInst* call : calls_of(builtin, function))
    replace_instruction(*call, ConstantInt::get(call->getType(), value));
}

bool is_collective(const Value& value) {
  const std::optional<Builtin> builtin = builtin_of(value);
  return builtin == Builtin::barrier || builtin == Builtin::sub_group_barrier || builtin == Builtin::shuffle;
}

bool runs_in_turn(const Function& function) {
  return function.getName().starts_with("_ZN4sycl6detail7in_turnI");
}

Value* create_all_lanes(IRBuilderBase& builder, Value* condition) {
  FunctionCallee all_lanes = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      "__sluice_all_lanes", builder.getInt1Ty(), builder.getInt1Ty());
  cast<Function>(all_lanes.getCallee())->setDoesNotAccessMemory();
  return builder.CreateCall(all_lanes, condition);
}

Value* create_local_memory(IRBuilderBase& builder) {
  FunctionCallee base =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction("__sluice_local_memory", builder.getPtrTy());
  cast<Function>(base.getCallee())->setDoesNotAccessMemory();
  return builder.CreateCall(base);
}

Value* load_local_memory(IRBuilderBase& builder) {
  // sycl::detail::host_local_memory, in <sycl/detail/host_execution.hpp>.
  GlobalVariable* const base = builder.GetInsertBlock()->getModule()->getOrInsertGlobal(
      "_ZN4sycl6detail17host_local_memoryE", builder.getPtrTy());
  base->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  return builder.CreateLoad(builder.getPtrTy(), builder.CreateThreadLocalAddress(base));
}

void lower_builtins_for_one_lane(Function& function) {
  for (Instruction* call : instructions_of(function)) {
    const std::optional<Builtin> builtin = builtin_of(*call);
    if (!builtin) continue;
    IRBuilder<> builder(call);
    Type* const type = call->getType();
    switch (*builtin) {
      case Builtin::local_id:
      case Builtin::global_id:
      case Builtin::lane: replace_instruction(*call, ConstantInt::get(type, 0)); break;
      case Builtin::local_size:
      case Builtin::lanes:
      case Builtin::active_lanes:
      case Builtin::sub_group_size: replace_instruction(*call, ConstantInt::get(type, 1)); break;
      case Builtin::barrier: break;
      case Builtin::sub_group_barrier: call->eraseFromParent(); break;
      case Builtin::all_lanes:
      case Builtin::shuffle: replace_instruction(*call, call->getOperand(0)); break;
      case Builtin::rsqrt: {
        Value* const root = builder.CreateUnaryIntrinsic(Intrinsic::sqrt, call->getOperand(0));
        replace_instruction(*call, builder.CreateFDiv(ConstantFP::get(type, 1), root));
        break;
      }
      case Builtin::local_memory: replace_instruction(*call, load_local_memory(builder)); break;
      case Builtin::work_items: llvm_unreachable("loops over work-items are lowered first");
    }
  }
}

}  // namespace sluice::compiler::vectorizer
