#include "tools/compiler/instrumentation/marks.hpp"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Scalar/SROA.h>

#include <sycl/detail/checker_abi.hpp>

#include "tools/compiler/instrumentation/callees.hpp"

namespace sluice::compiler {
namespace {

using namespace llvm;
using enum sycl::detail::check_operation;

constexpr StringRef mark_name = "__sluice_check_mark";

/// Tells the memory that no other work-item, thread or command can change.
class PrivateMemory {
 public:
  bool holds(const Value* address) {
    SmallVector<const Value*, 4> objects;
    getUnderlyingObjects(address, objects, nullptr, 0);
    return all_of(objects, [&](const Value* object) { return is_private(object); });
  }

 private:
  bool is_private(const Value* object) {
    if (const auto* global = dyn_cast<GlobalVariable>(object)) return global->isConstant();
    if (!isa<AllocaInst>(object)) return false;
    const auto [known, is_new] = variables_.try_emplace(object);
    if (is_new) known->second = !PointerMayBeCaptured(object, true, UINT_MAX);
    return known->second;
  }

  DenseMap<const Value*, bool> variables_;
};

/// clang sets a bit-field by a load, an `and`, perhaps an `or`, and a store to the same place.
bool only_keeps_bits(const LoadInst& load) {
  const Value* value = &load;
  while (value->hasOneUse()) {
    const auto* user = cast<Instruction>(*value->user_begin());
    if (const auto* store = dyn_cast<StoreInst>(user))
      return value != &load && store->getPointerOperand() == load.getPointerOperand();
    const bool fits = value == &load
                          ? user->getOpcode() == Instruction::And && isa<Constant>(user->getOperand(1))
                          : user->getOpcode() == Instruction::Or;
    if (!fits) return false;
    value = user;
  }
  return false;
}

std::uint32_t atomicity_of(AtomicOrdering ordering) {
  if (ordering == AtomicOrdering::NotAtomic) return 0;
  return isStrongerThanMonotonic(ordering) ? check_atomic | check_ordered : check_atomic;
}

FunctionCallee declare_mark(Module& module) {
  IRBuilder<> types(module.getContext());
  FunctionCallee callee = module.getOrInsertFunction(mark_name, types.getVoidTy(), types.getPtrTy(),
                                                     types.getInt64Ty(), types.getInt32Ty());
  auto* const function = cast<Function>(callee.getCallee());
  function->setDoesNotThrow();
  function->setWillReturn();
  function->addFnAttr(Attribute::NoMerge);
  function->addFnAttr("call-inline-cost", "0");
  // The checker looks at the bytes, to tell whether they were ever written.
  function->setMemoryEffects(MemoryEffects::argMemOnly(ModRefInfo::Ref) |
                             MemoryEffects::inaccessibleMemOnly());
  function->addParamAttr(0, Attribute::getWithCaptureInfo(module.getContext(), CaptureInfo::none()));
  return callee;
}

class MarkPlacer {
 public:
  MarkPlacer(Function& function, FunctionCallee mark) : layout_(function.getDataLayout()), mark_(mark) {}

  void visit(Instruction& instruction) {
    if (instruction.hasMetadata(LLVMContext::MD_nosanitize)) return;
    if (auto* load = dyn_cast<LoadInst>(&instruction)) {
      add(*load, load->getPointerOperand(), load->getType(),
          check_reads | atomicity_of(load->getOrdering()) | (only_keeps_bits(*load) ? check_keeps_bits : 0U));
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      add(*store, store->getPointerOperand(), store->getValueOperand()->getType(),
          check_writes | atomicity_of(store->getOrdering()));
    } else if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      add(*update, update->getPointerOperand(), update->getType(),
          check_reads | check_writes | atomicity_of(update->getOrdering()));
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      add(*exchange, exchange->getPointerOperand(), exchange->getNewValOperand()->getType(),
          check_reads | check_writes | atomicity_of(exchange->getMergedOrdering()));
    } else if (auto* call = dyn_cast<CallBase>(&instruction)) {
      visit_call(*call);
    }
  }

 private:
  void visit_call(CallBase& call) {
    const StringRef callee = name_of_callee(call);
    // Two calls that were made one would have neither's line.
    if (is_sycl_function(callee)) call.addFnAttr(Attribute::NoMerge);
    const bool copies = isa<MemTransferInst>(call) || copies_memory(callee);
    if (copies) add(call, call.getArgOperand(1), call.getArgOperand(2), check_reads);
    if (copies || isa<MemSetInst>(call) || sets_memory(callee))
      add(call, call.getArgOperand(0), call.getArgOperand(2), check_writes);
    for (unsigned index = 0; index != call.arg_size(); ++index) {
      if (call.isByValArgument(index))
        add(call, call.getArgOperand(index), call.getParamByValType(index), check_reads);
    }
  }

  void add(Instruction& access, Value* address, Type* type, std::uint32_t operation) {
    const TypeSize bytes = layout_.getTypeStoreSize(type);
    if (bytes.isScalable()) return;
    add(access, address, ConstantInt::get(Type::getInt64Ty(type->getContext()), bytes), operation);
  }

  void add(Instruction& access, Value* address, Value* bytes, std::uint32_t operation) {
    if (address->getType()->getPointerAddressSpace() != 0 || private_.holds(address)) return;
    IRBuilder<> builder(&access);
    bytes = builder.CreateZExtOrTrunc(bytes, builder.getInt64Ty());
    builder.CreateCall(mark_, {address, bytes, builder.getInt32(operation)});
    if ((operation & check_atomic) == 0 || (operation & check_reads) == 0) return;
    builder.SetInsertPoint(access.getParent(), std::next(access.getIterator()));
    builder.CreateCall(mark_, {address, bytes, builder.getInt32(operation | check_has_read)});
  }

  const DataLayout& layout_;
  FunctionCallee mark_;
  PrivateMemory private_;
};

bool drop_private_marks(Function& function) {
  PrivateMemory private_memory;
  bool dropped = false;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const std::optional<Mark> mark = Mark::of(instruction);
    if (!mark || !private_memory.holds(mark->address)) continue;
    instruction.eraseFromParent();
    dropped = true;
  }
  return dropped;
}

}  // namespace

std::optional<Mark> Mark::of(llvm::Instruction& instruction) {
  auto* const call = dyn_cast<CallInst>(&instruction);
  if (call == nullptr || name_of_callee(*call) != mark_name) return std::nullopt;
  return Mark{*call, call->getArgOperand(0), call->getArgOperand(1),
              static_cast<std::uint32_t>(cast<ConstantInt>(call->getArgOperand(2))->getZExtValue())};
}

llvm::PreservedAnalyses PlaceMarks::run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
  const FunctionCallee mark = declare_mark(module);
  for (Function& function : module) {
    if (function.hasFnAttribute(Attribute::DisableSanitizerInstrumentation) ||
        function.hasFnAttribute(Attribute::Naked))
      continue;
    MarkPlacer placer(function, mark);
    for (Instruction& instruction : make_early_inc_range(instructions(function))) placer.visit(instruction);
  }
  return PreservedAnalyses::none();
}

llvm::PreservedAnalyses DropPrivateMarks::run(llvm::Function& function,
                                              llvm::FunctionAnalysisManager& analyses) {
  // A variable's address is often held in another, and is seen to stay private once that one is gone.
  drop_private_marks(function);
  do {
    analyses.invalidate(function, SROAPass(SROAOptions::PreserveCFG).run(function, analyses));
  } while (drop_private_marks(function));
  return PreservedAnalyses::none();
}

}  // namespace sluice::compiler
