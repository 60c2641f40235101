#include "tools/compiler/instrumentation/lowering.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <sycl/detail/checker_abi.hpp>

#include "tools/compiler/instrumentation/callees.hpp"
#include "tools/compiler/instrumentation/marks.hpp"
#include "tools/compiler/instrumentation/origin.hpp"

namespace sluice::compiler {
namespace {

using namespace llvm;
using enum sycl::detail::check_operation;

/// A module's way to the checker's library.
class Hooks {
 public:
  explicit Hooks(Module& module) : module_(module) {}

  void call(IRBuilder<>& builder, const Twine& hook, ArrayRef<Value*> arguments) {
    SmallVector<Type*, 4> types;
    for (const Value* argument : arguments) types.push_back(argument->getType());
    FunctionCallee callee = module_.getOrInsertFunction(("__sluice_check_" + hook).str(),
                                                        FunctionType::get(builder.getVoidTy(), types, false));
    cast<Function>(callee.getCallee())->addFnAttr(Attribute::NonLazyBind);
    builder.CreateCall(callee, arguments)->setDoesNotThrow();
  }

  /// A sycl::detail::check_site of one instruction's own, since the checker keeps a cache for each.
  Constant* make_site(const DILocation& line, bool calls_sycl) {
    IRBuilder<> builder(module_.getContext());
    Constant*& file = files_[line.getFilename()];
    if (file == nullptr) file = builder.CreateGlobalString(line.getFilename(), "sluice.file", 0, &module_);
    Constant* const value = ConstantStruct::getAnon(
        {file, builder.getInt32(line.getLine()), builder.getInt16(0), builder.getInt16(calls_sycl ? 1 : 0)});
    auto* const site = new GlobalVariable(module_, value->getType(), false, GlobalValue::PrivateLinkage,
                                          value, "sluice.site");
    site->setAlignment(Align(alignof(sycl::detail::check_site)));
    return site;
  }

  /// Where a thread keeps the site of the user's call that it is in.
  Value* caller(IRBuilder<>& builder) {
    GlobalVariable* const variable = module_.getOrInsertGlobal("__sluice_check_caller", builder.getPtrTy());
    variable->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
    return builder.CreateThreadLocalAddress(variable);
  }

 private:
  Module& module_;
  StringMap<Constant*> files_;
};

class FunctionLowering {
 public:
  FunctionLowering(Function& function, Hooks& hooks, const TargetLibraryInfo& library)
      : function_(function), hooks_(hooks), library_(library) {}

  void run() {
    const auto original = to_vector(make_pointer_range(instructions(function_)));
    sets_caller_ = any_of(original, [](Instruction* each) { return is_call(*each) && Origin(*each).line; });
    for (Instruction* instruction : original) {
      if (const std::optional<Mark> mark = Mark::of(*instruction)) {
        lower(*mark);
      } else if (is_call(*instruction)) {
        lower(*cast<CallBase>(instruction));
      } else if (const auto* fence = dyn_cast<FenceInst>(instruction)) {
        IRBuilder<> builder(instruction);
        if (fence->getSyncScopeID() != SyncScope::SingleThread) hooks_.call(builder, "fence", {});
      } else if (isa<ReturnInst>(instruction) && sets_caller_ &&
                 !instruction->getParent()->getTerminatingMustTailCall()) {
        IRBuilder<> builder(instruction);
        builder.CreateStore(outer_site(), hooks_.caller(builder));
      }
    }
    mark_as_checked();
  }

 private:
  static bool is_call(Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return call != nullptr && !isa<IntrinsicInst>(call) && !call->isInlineAsm() && !Mark::of(instruction);
  }

  /// The site that was current when the function was called.
  Value* outer_site() {
    if (outer_site_ == nullptr) {
      IRBuilder<> builder(&function_.getEntryBlock(), function_.getEntryBlock().begin());
      builder.SetCurrentDebugLocation({});
      outer_site_ = builder.CreateLoad(builder.getPtrTy(), hooks_.caller(builder));
    }
    return outer_site_;
  }

  Value* site_of(const Origin& origin, bool calls_sycl = false) {
    return origin.line != nullptr ? hooks_.make_site(*origin.line, origin.is_in_sycl || calls_sycl)
                                  : outer_site();
  }

  void lower(const Mark& mark) {
    const Origin origin(mark.call);
    Value* const site = site_of(origin);
    IRBuilder<> builder(&mark.call);
    if ((mark.operation & (check_ordered | check_has_read)) == check_ordered)
      may_synchronize(builder, origin, ConstantPointerNull::get(builder.getPtrTy()));

    const auto* known = dyn_cast<ConstantInt>(mark.bytes);
    const std::uint64_t bytes = known != nullptr ? known->getZExtValue() : 0;
    if ((mark.operation == check_reads || mark.operation == check_writes) && isPowerOf2_64(bytes) &&
        bytes <= 16) {
      hooks_.call(builder, (mark.operation == check_reads ? "read" : "write") + Twine(bytes),
                  {mark.address, site});
    } else {
      hooks_.call(builder, "access", {mark.address, site, mark.bytes, builder.getInt32(mark.operation)});
    }
    mark.call.eraseFromParent();
  }

  void lower(CallBase& call) {
    const Origin origin(call);
    const StringRef callee = name_of_callee(call);
    IRBuilder<> builder(&call);
    if (sets_caller_) builder.CreateStore(site_of(origin, is_sycl_function(callee)), hooks_.caller(builder));

    if (const StringRef stand_in = stand_in_for(callee); !stand_in.empty()) {
      call.setCalledFunction(function_.getParent()->getOrInsertFunction(stand_in, call.getFunctionType()));
    } else if (deallocates(callee) && call.arg_size() != 0) {
      hooks_.call(builder, "deallocate", {call.getArgOperand(0)});
    } else if (allocates(callee) && call.arg_size() != 0) {
      call_with_result(call, "lend", call.getArgOperand(0));
    } else if (gives_work_group_memory(callee)) {
      call_with_result(call, "work_group_memory", call.getArgOperand(1));
    } else if (is_unknown(call)) {
      may_synchronize(builder, origin, call.getCalledOperand());
    }
  }

  /// Whether the call may run code that synchronizes without saying so.
  bool is_unknown(const CallBase& call) const {
    if (call.onlyReadsMemory() || call.doesNotReturn() || never_synchronizes(name_of_callee(call)))
      return false;
    const Function* const callee = call.getCalledFunction();
    if (callee == nullptr) return true;
    LibFunc which{};
    const bool is_mathematical =
        library_.getLibFunc(*callee, which) && callee->getReturnType()->isFloatingPointTy();
    return !is_mathematical && !callee->hasLocalLinkage();
  }

  // The reference counts in SYCL's handles would order every two threads that copy a queue.
  void may_synchronize(IRBuilder<>& builder, const Origin& origin, Value* callee) {
    if (!origin.is_in_shared_ptr) return hooks_.call(builder, "may_synchronize", {callee});
    if (!origin.is_in_sycl) hooks_.call(builder, "count_reference", {callee, site_of(origin)});
  }

  void call_with_result(CallBase& call, StringRef hook, Value* bytes) {
    if (call.isMustTailCall() || !call.getType()->isPointerTy()) return;
    auto* const invoke = dyn_cast<InvokeInst>(&call);
    if (invoke != nullptr && !invoke->getNormalDest()->getSinglePredecessor())
      SplitEdge(invoke->getParent(), invoke->getNormalDest());
    IRBuilder<> builder(invoke != nullptr ? &*invoke->getNormalDest()->getFirstInsertionPt()
                                          : call.getNextNode());
    hooks_.call(builder, hook, {&call, builder.CreateZExtOrTrunc(bytes, builder.getInt64Ty())});
  }

  void mark_as_checked() {
    // What was inferred about the function does not hold of its hooks.
    function_.removeFnAttr(Attribute::Memory);
    if (function_.hasPrefixData()) return;
    // The mark then lies on the page of the function's first instruction, which stays aligned.
    function_.setAlignment(std::max(function_.getAlign().valueOrOne(), Align(32)));
    const std::array<std::uint64_t, 2> words{0, sycl::detail::checked_function_mark};
    function_.setPrefixData(ConstantDataArray::get(function_.getContext(), words));
  }

  Function& function_;
  Hooks& hooks_;
  const TargetLibraryInfo& library_;
  bool sets_caller_ = false;
  Value* outer_site_ = nullptr;
};

}  // namespace

llvm::PreservedAnalyses LowerMarks::run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
  auto& of_functions = analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
  Hooks hooks(module);
  for (Function& function : module) {
    if (function.isDeclaration() || function.hasFnAttribute(Attribute::Naked)) continue;
    FunctionLowering(function, hooks, of_functions.getResult<TargetLibraryAnalysis>(function)).run();
  }
  return PreservedAnalyses::none();
}

}  // namespace sluice::compiler
