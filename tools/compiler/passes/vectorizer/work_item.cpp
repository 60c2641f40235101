#include "tools/compiler/passes/vectorizer/work_item.hpp"

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "tools/compiler/passes/ir.hpp"
#include "tools/compiler/passes/vectorizer/builtins.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;

namespace {

/// The headers keep every extent of a loop over work-items within this.
constexpr std::uint64_t largest_extent = 1 << 16;

void set_range(Value* parameter, std::uint64_t begin, std::uint64_t end) {
  const unsigned bits = parameter->getType()->getIntegerBitWidth();
  cast<llvm::Argument>(parameter)->addAttr(
      Attribute::get(parameter->getContext(), Attribute::Range, ConstantRange({bits, begin}, {bits, end})));
}

/// A copy of the loop's body that has all the parameters.
Function& clone_with_parameters(Function& body) {
  IRBuilder<> types(body.getContext());
  SmallVector<Type*> parameters(3, types.getPtrTy());
  parameters.append(9, types.getInt64Ty());
  parameters.append({types.getInt32Ty(), types.getInt32Ty(), types.getPtrTy(), types.getInt32Ty()});
  parameters.append(3, types.getPtrTy());
  Function& function = *Function::Create(FunctionType::get(types.getInt32Ty(), parameters, false),
                                         GlobalValue::InternalLinkage, "work_item", body.getParent());
  ValueToValueMapTy map;
  for (llvm::Argument& parameter : body.args()) map[&parameter] = function.getArg(parameter.getArgNo());
  SmallVector<ReturnInst*> returns;
  CloneFunctionInto(&function, &body, map, CloneFunctionChangeType::GlobalChanges, returns);
  function.setLinkage(GlobalValue::InternalLinkage);
  for (ReturnInst* end : returns) {
    IRBuilder<>(end).CreateRet(types.getInt32(0));
    end->eraseFromParent();
  }
  // It was inferred without the new parameters.
  function.removeFnAttr(Attribute::Memory);
  // They may only mark a whole alloca, and variables are about to become parts of larger ones.
  for (Instruction* instruction : instructions_of(function)) {
    if (instruction->isLifetimeStartOrEnd()) instruction->eraseFromParent();
  }
  for (llvm::Argument& parameter : function.args()) parameter.addAttr(Attribute::NoUndef);
  return function;
}

/// The ids that the kernel sees.
WorkItem ids_for(const WorkItem& parameters, Layout layout, IRBuilderBase& builder) {
  WorkItem seen = parameters;
  if (layout == Layout::rows) return seen;
  Value* rest = builder.CreateTrunc(parameters.local_id[0], builder.getInt32Ty());
  for (unsigned axis = 0; axis != 3; ++axis) {
    Value* const extent = builder.CreateTrunc(parameters.size[axis], builder.getInt32Ty());
    seen.local_id[axis] = builder.CreateZExt(builder.CreateURem(rest, extent), builder.getInt64Ty());
    Value* const origin = builder.CreateSub(parameters.global_id[axis], parameters.local_id[axis]);
    seen.global_id[axis] = builder.CreateAdd(origin, seen.local_id[axis]);
    rest = builder.CreateUDiv(rest, extent);
  }
  return seen;
}

Value* on_axis(const Axes& values, CallInst& call) {
  IRBuilder<InstSimplifyFolder> builder(call.getContext(), InstSimplifyFolder(call.getDataLayout()));
  builder.SetInsertPoint(&call);
  Value* chosen = values[0];
  for (const unsigned axis : {1, 2}) {
    Value* const is_meant = builder.CreateICmpEQ(call.getArgOperand(0), builder.getInt32(axis));
    chosen = builder.CreateSelect(is_meant, values[axis], chosen);
  }
  return chosen;
}

}  // namespace

WorkItemLoop::WorkItemLoop(CallInst& call)
    : call(call),
      body(*cast<Function>(call.getArgOperand(0))),
      kernel(call.getArgOperand(1)),
      context(call.getArgOperand(2)),
      size{call.getArgOperand(3), call.getArgOperand(4), call.getArgOperand(5)},
      origin{call.getArgOperand(6), call.getArgOperand(7), call.getArgOperand(8)} {}

WorkItem WorkItem::parameters_of(Function& function) {
  llvm::Argument* next = function.arg_begin();
  const auto axes = [&] { return Axes{next++, next++, next++}; };
  return {next++, next++, next++, axes(), axes(), axes(), next++,
          next++, next++, next++, next++, next++, next++};
}

SmallVector<Value*, 20> WorkItem::as_arguments() const {
  SmallVector<Value*, 20> all{kernel, context, local_memory};
  for (const Axes& axes : {size, local_id, global_id}) append_range(all, axes);
  all.append({lane, active_lanes, turned_away, region, frame, shared_before, shared_after});
  return all;
}

Function& make_work_item(const WorkItemLoop& loop, Layout layout) {
  Function& function = clone_with_parameters(loop.body);
  const WorkItem parameters = WorkItem::parameters_of(function);
  for (Value* object : {parameters.kernel, parameters.context}) {
    // A kernel with a mutable member may write to itself.
    auto& parameter = *cast<llvm::Argument>(object);
    if (parameter.onlyReadsMemory()) parameter.addAttr(Attribute::NoAlias);
  }
  for (unsigned axis = 0; axis != 3; ++axis) {
    set_range(parameters.size[axis], 1, largest_extent + 1);
    set_range(parameters.local_id[axis], 0, largest_extent);
  }
  set_range(parameters.lane, 0, 64);
  set_range(parameters.active_lanes, 1, 65);

  IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  const WorkItem seen = ids_for(parameters, layout, builder);
  const auto replace = [&](Builtin builtin, const auto& value_for) {
    for (CallInst* call : calls_of(builtin, function)) replace_instruction(*call, value_for(*call));
  };
  replace(Builtin::local_id, [&](CallInst& call) { return on_axis(seen.local_id, call); });
  replace(Builtin::global_id, [&](CallInst& call) { return on_axis(seen.global_id, call); });
  replace(Builtin::local_size, [&](CallInst& call) { return on_axis(seen.size, call); });
  replace(Builtin::local_memory, [&](CallInst&) { return seen.local_memory; });
  replace(Builtin::lane, [&](CallInst&) { return seen.lane; });
  replace(Builtin::active_lanes, [&](CallInst&) { return seen.active_lanes; });
  return function;
}

void assume_small_ids(Function& work_item) {
  for (Value* id : WorkItem::parameters_of(work_item).global_id) set_range(id, 0, std::uint64_t{1} << 31);
}

std::vector<AllocaInst*> variables_of(Function& work_item) {
  std::vector<AllocaInst*> variables;
  for (Instruction& instruction : work_item.getEntryBlock()) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
  }
  return variables;
}

bool is_in_local_memory(const Value& pointer, Function& work_item) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(&pointer, objects);
  return objects.size() == 1 && objects.front() == WorkItem::parameters_of(work_item).local_memory;
}

}  // namespace sluice::compiler::vectorizer
