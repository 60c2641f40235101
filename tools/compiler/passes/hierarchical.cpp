#include "tools/compiler/passes/hierarchical.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>
#include <set>

#include "tools/compiler/passes/conventions.hpp"
#include "tools/compiler/passes/pipeline.hpp"

namespace sluice::compiler {
namespace {

constexpr const char* work_items_call = "__sluice_for_each_work_item";
constexpr const char* private_memory_call = "__sluice_uses_private_memory";
/// What OpenCL promises every device.
constexpr std::uint64_t most_group_bytes = 32 << 10;

std::vector<llvm::CallInst*> calls_named(llvm::Function& function, llvm::StringRef name) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (callee_name(*instruction) == name) calls.push_back(llvm::cast<llvm::CallInst>(instruction));
  }
  return calls;
}

llvm::CallInst* call_given(llvm::IRBuilderBase& at, llvm::Value* pointer,
                           llvm::ArrayRef<llvm::Value*> arguments) {
  auto* function = llvm::dyn_cast<llvm::Function>(pointer->stripPointerCasts());
  if (function == nullptr) throw Failure("a parallel_for_work_item has lost sight of its function");
  llvm::CallInst* call = at.CreateCall(function, arguments);
  call->setCallingConv(function->getCallingConv());
  return call;
}

llvm::CallInst* call_body_directly(llvm::CallInst& call) {
  llvm::IRBuilder<> at(&call);
  llvm::CallInst* direct = call_given(at, call.getArgOperand(0), {call.getArgOperand(1)});
  call.eraseFromParent();
  return direct;
}

bool calls_another_file(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && callee->isDeclaration() && is_external(*callee);
}

/// Whether `accepts` holds for each use of a pointer, and of those that are derived from it.
bool all_uses(const llvm::Value& pointer, llvm::function_ref<bool(const llvm::Use&)> accepts) {
  return llvm::all_of(pointer.uses(), [&](const llvm::Use& use) {
    const llvm::User* user = use.getUser();
    return llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(user) ? all_uses(*user, accepts)
                                                                             : accepts(use);
  });
}

bool is_stored_to(const llvm::Use& use) {
  return (llvm::isa<llvm::StoreInst>(use.getUser()) && use.getOperandNo() == 1) ||
         (llvm::isa<llvm::MemIntrinsic>(use.getUser()) && use.getOperandNo() == 0);
}

bool is_plain_access(const llvm::Use& use) {
  return is_stored_to(use) ||
         llvm::isa<llvm::LoadInst, llvm::MemTransferInst, llvm::LifetimeIntrinsic>(use.getUser());
}

/// For a pointer whose uses are plain accesses or are generic already.
void replace_by_generic(llvm::Value& pointer, llvm::Value* generic) {
  for (llvm::Use& use : llvm::make_early_inc_range(pointer.uses())) {
    auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    if (user->isLifetimeStartOrEnd()) {
      user->eraseFromParent();
    } else if (pointer.getType() == generic->getType()) {
      use = generic;
    } else if (llvm::isa<llvm::AddrSpaceCastInst>(user)) {
      replace_instruction(*user, generic);
    } else if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(user)) {
      const llvm::SmallVector<llvm::Value*> indices(step->indices());
      replace_by_generic(*step,
                         llvm::IRBuilder<>(step).CreateGEP(step->getSourceElementType(), generic, indices));
      step->eraseFromParent();
    } else {
      use = generic;
      auto* move = llvm::dyn_cast<llvm::MemIntrinsic>(user);
      if (move == nullptr) continue;
      llvm::SmallVector<llvm::Type*> types{move->getRawDest()->getType(), move->getLength()->getType()};
      if (llvm::isa<llvm::MemTransferInst>(move))
        types.insert(types.begin() + 1, move->getArgOperand(1)->getType());
      move->setCalledFunction(
          llvm::Intrinsic::getOrInsertDeclaration(move->getModule(), move->getIntrinsicID(), types));
    }
  }
}

/// How an instruction of the work-group's scope touches memory that work-items have in common.
enum class GroupAccess { none, read_by_all, by_leader, work_items };

class GroupSharing {
 public:
  GroupSharing(llvm::Function& kernel, const std::vector<llvm::CallInst*>& calls)
      : kernel_(kernel),
        generic_(calls.front()->getArgOperand(1)->getType()),
        barrier_(calls.front()->getArgOperand(2)),
        is_leader_(calls.front()->getArgOperand(3)) {
    pin_variables();
    for (llvm::CallInst* call : calls) inline_work_items(*call);
    while (release_private_variables()) run_passes(kernel_, "sroa<preserve-cfg>");
    for (const auto& [variable, pin] : pinned_) pin->eraseFromParent();
  }

  bool fits() const {
    std::uint64_t bytes = 0;
    for (const auto& [variable, pin] : pinned_) {
      const auto is_movable = [&](const llvm::Use& use) {
        return use->getType() == generic_ || is_plain_access(use);
      };
      if (!all_uses(*variable, is_movable)) return false;
      bytes += llvm::alignTo(size_of(*variable), variable->getAlign());
    }
    return bytes <= most_group_bytes;
  }

  void share() {
    for (const auto& [variable, pin] : pinned_) {
      replace_by_generic(*variable, local_variable(size_of(*variable), variable->getAlign()));
      variable->eraseFromParent();
    }
    for (llvm::Instruction* instruction : instructions_of(kernel_)) classify(*instruction);
    std::vector<llvm::Instruction*> after_barrier;
    std::vector<llvm::Instruction*> leaders;
    for (llvm::Instruction* instruction : instructions_of(kernel_)) {
      const GroupAccess access = access_of(*instruction);
      if (access == GroupAccess::by_leader) leaders.push_back(instruction);
      if (access != GroupAccess::none && follows_another_kind(*instruction))
        after_barrier.push_back(instruction);
    }
    for (const Region& region : regions_) {
      if (leads_to_an_access(*region.next)) after_barrier.push_back(&*region.next->getFirstInsertionPt());
    }
    for (llvm::Instruction* instruction : after_barrier) {
      llvm::IRBuilder<> at(instruction);
      call_given(at, barrier_, {});
    }
    for (llvm::Instruction* instruction : leaders) give_to_leader(*instruction);
  }

 private:
  /// One parallel_for_work_item.
  struct Region {
    llvm::BasicBlock* first;
    llvm::BasicBlock* next;
  };

  std::uint64_t size_of(const llvm::AllocaInst& variable) const {
    return variable.getAllocationSize(kernel_.getDataLayout()).value_or(llvm::TypeSize::getZero());
  }
  llvm::IRBuilder<> at_entry() const {
    llvm::BasicBlock& entry = kernel_.getEntryBlock();
    return {&entry, entry.getFirstNonPHIOrDbgOrAlloca()};
  }

  /// Keeps the work-group's variables in memory until it is known who writes them. The closure counts as one.
  void pin_variables() {
    for (llvm::Argument& parameter : kernel_.args()) {
      if (!parameter.hasByValAttr() || all_uses(parameter, is_plain_access)) continue;
      llvm::IRBuilder<> at(&kernel_.getEntryBlock().front());
      llvm::AllocaInst* copy = at.CreateAlloca(parameter.getParamByValType());
      copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
      parameter.replaceAllUsesWith(copy);
      at_entry().CreateMemCpy(copy, copy->getAlign(), &parameter, parameter.getParamAlign(), size_of(*copy));
    }
    for (llvm::Instruction* instruction : instructions_of(kernel_)) {
      auto* variable = llvm::dyn_cast<llvm::AllocaInst>(instruction);
      if (variable == nullptr || !variable->isStaticAlloca()) continue;
      llvm::IRBuilder<> at(kernel_.getEntryBlock().getTerminator());
      pinned_.emplace_back(
          variable, call_function(at, "__sluice_pin", at.getVoidTy(), {variable}, llvm::CallingConv::C));
    }
  }

  void inline_work_items(llvm::CallInst& call) {
    llvm::BasicBlock* first = call.getParent()->splitBasicBlock(&call);
    llvm::BasicBlock* next = first->splitBasicBlock(call.getNextNode());
    llvm::InlineFunctionInfo inlined;
    llvm::InlineFunction(*call_body_directly(call), inlined);
    llvm::df_iterator_default_set<llvm::BasicBlock*> seen;
    seen.insert(next);
    for (llvm::BasicBlock* block : llvm::depth_first_ext(first, seen)) item_blocks_.insert(block);
    regions_.push_back({first, next});
  }

  bool is_in_item_scope(const llvm::User* user) const {
    return item_blocks_.contains(llvm::cast<llvm::Instruction>(user)->getParent());
  }

  /// Those that only the work-group's scope writes. As they turn into values, the addresses of others that
  /// they held come to light.
  bool release_private_variables() {
    const std::size_t before = pinned_.size();
    std::erase_if(pinned_, [&](const auto& entry) {
      const bool is_private = all_uses(*entry.first, [&](const llvm::Use& use) {
        if (is_stored_to(use)) return !is_in_item_scope(use.getUser());
        return use.getUser() == entry.second || is_plain_access(use);
      });
      if (is_private) entry.second->eraseFromParent();
      return is_private;
    });
    return pinned_.size() != before;
  }

  llvm::Value* local_variable(std::uint64_t bytes, llvm::Align alignment) {
    llvm::Type* type =
        llvm::ArrayType::get(llvm::Type::getInt8Ty(kernel_.getContext()), std::max<std::uint64_t>(bytes, 1));
    auto* variable = new llvm::GlobalVariable(
        *kernel_.getParent(), type, false, llvm::GlobalValue::InternalLinkage, llvm::UndefValue::get(type),
        "work_group_variable", nullptr, llvm::GlobalValue::NotThreadLocal, local_address_space);
    variable->setAlignment(alignment);
    return llvm::ConstantExpr::getAddrSpaceCast(variable, generic_);
  }

  static bool is_own_or_constant(const llvm::Value* pointer) {
    const llvm::Value* object = llvm::getUnderlyingObject(pointer, 0);
    const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(object);
    const auto* parameter = llvm::dyn_cast<llvm::Argument>(object);
    return llvm::isa<llvm::AllocaInst>(object) || (global != nullptr && global->isConstant()) ||
           (parameter != nullptr && parameter->hasByValAttr());
  }

  static GroupAccess kind_of(const llvm::Instruction& instruction) {
    using enum GroupAccess;
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
      return is_own_or_constant(store->getPointerOperand()) ? none : by_leader;
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      if (is_own_or_constant(load->getPointerOperand())) return none;
      if (!load->isSimple()) return by_leader;
      // What the others read on behalf of the leader's store, they throw away.
      const bool is_copied = llvm::all_of(load->uses(), [&](const llvm::Use& use) {
        const auto* store = llvm::dyn_cast<llvm::StoreInst>(use.getUser());
        return store != nullptr && !is_stored_to(use) && store->getParent() == load->getParent() &&
               kind_of(*store) == by_leader;
      });
      return is_copied ? none : read_by_all;
    }
    if (const auto* move = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      if (!is_own_or_constant(move->getRawDest())) return by_leader;
      return llvm::isa<llvm::MemSetInst>(move) || is_own_or_constant(move->getArgOperand(1)) ? none
                                                                                             : read_by_all;
    }
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      const bool takes_pointer = llvm::any_of(
          call->args(), [](const llvm::Value* argument) { return argument->getType()->isPointerTy(); });
      const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(call);
      if ((!takes_pointer && !call->isInlineAsm()) ||
          (intrinsic != nullptr && intrinsic->isAssumeLikeIntrinsic()))
        return none;
    }
    if (llvm::isa<llvm::FenceInst>(instruction) || !instruction.mayReadOrWriteMemory()) return none;
    return instruction.mayWriteToMemory() ? by_leader : read_by_all;
  }

  void classify(llvm::Instruction& instruction) {
    if (is_in_item_scope(&instruction)) {
      const auto starts = [&](const Region& region) { return &instruction == &region.first->front(); };
      if (llvm::any_of(regions_, starts)) accesses_[&instruction] = GroupAccess::work_items;
      return;
    }
    const GroupAccess access = kind_of(instruction);
    if (access == GroupAccess::none) return;
    accesses_[&instruction] = access;
    if (access == GroupAccess::by_leader && !instruction.use_empty()) publish_result(instruction);
  }

  GroupAccess access_of(const llvm::Instruction& instruction) const {
    const auto found = accesses_.find(&instruction);
    return found == accesses_.end() ? GroupAccess::none : found->second;
  }

  /// The leader's result reaches the others through local memory.
  void publish_result(llvm::Instruction& instruction) {
    const llvm::SmallVector<llvm::Use*> uses(llvm::make_pointer_range(instruction.uses()));
    llvm::IRBuilder<> at(instruction.getNextNode());
    auto* composite = llvm::dyn_cast<llvm::StructType>(instruction.getType());
    llvm::SmallVector<llvm::StoreInst*> stores;
    for (unsigned part = 0; part < (composite != nullptr ? composite->getNumElements() : 1); ++part) {
      llvm::Value* value = composite != nullptr ? at.CreateExtractValue(&instruction, part) : &instruction;
      if (value->getType()->isIntegerTy(1)) value = at.CreateZExt(value, at.getInt32Ty());
      const llvm::DataLayout& layout = kernel_.getDataLayout();
      stores.push_back(at.CreateStore(value, local_variable(layout.getTypeAllocSize(value->getType()),
                                                            layout.getABITypeAlign(value->getType()))));
    }
    last_of_leader_[&instruction] = stores.back();

    llvm::Value* result = llvm::PoisonValue::get(instruction.getType());
    for (unsigned part = 0; part < stores.size(); ++part) {
      llvm::LoadInst* load =
          at.CreateLoad(stores[part]->getValueOperand()->getType(), stores[part]->getPointerOperand());
      accesses_[load] = GroupAccess::read_by_all;
      llvm::Value* value =
          at.CreateTrunc(load, composite != nullptr ? composite->getElementType(part) : result->getType());
      result = composite != nullptr ? at.CreateInsertValue(result, value, part) : value;
    }
    for (llvm::Use* use : uses) use->set(result);
  }

  /// Whether the access before this one may be of another kind. A region has its own barrier behind it.
  bool follows_another_kind(const llvm::Instruction& instruction) const {
    const GroupAccess own = access_of(instruction);
    std::set<const llvm::BasicBlock*> seen;
    std::vector<std::pair<const llvm::BasicBlock*, const llvm::Instruction*>> pending{
        {instruction.getParent(), instruction.getPrevNode()}};
    while (!pending.empty()) {
      auto [block, earlier] = pending.back();
      pending.pop_back();
      while (earlier != nullptr && access_of(*earlier) == GroupAccess::none) earlier = earlier->getPrevNode();
      if (earlier != nullptr) {
        if (access_of(*earlier) != own && access_of(*earlier) != GroupAccess::work_items) return true;
        continue;
      }
      for (const llvm::BasicBlock* before : llvm::predecessors(block)) {
        if (seen.insert(before).second) pending.emplace_back(before, &before->back());
      }
    }
    return false;
  }

  bool leads_to_an_access(llvm::BasicBlock& start) const {
    return llvm::any_of(llvm::depth_first(&start), [&](const llvm::BasicBlock* block) {
      return llvm::any_of(*block, [&](const llvm::Instruction& later) { return accesses_.contains(&later); });
    });
  }

  void give_to_leader(llvm::Instruction& first) {
    const auto last = last_of_leader_.find(&first);
    const auto end = std::next((last == last_of_leader_.end() ? &first : last->second)->getIterator());
    llvm::IRBuilder<> at(&first);
    llvm::Instruction* branch =
        llvm::SplitBlockAndInsertIfThen(call_given(at, is_leader_, {}), &first, false);
    branch->getParent()->splice(branch->getIterator(), first.getParent(), first.getIterator(), end);
  }

  llvm::Function& kernel_;
  llvm::Type* generic_;
  llvm::Value* barrier_;
  llvm::Value* is_leader_;
  /// Each variable with the call that keeps it in memory.
  std::vector<std::pair<llvm::AllocaInst*, llvm::CallInst*>> pinned_;
  std::vector<Region> regions_;
  std::set<const llvm::BasicBlock*> item_blocks_;
  std::map<const llvm::Instruction*, GroupAccess> accesses_;
  /// For an instruction with a result, the last of the stores that publish it.
  std::map<const llvm::Instruction*, llvm::Instruction*> last_of_leader_;
};

}  // namespace

bool share_work_group(llvm::Function& kernel) {
  const std::vector<llvm::CallInst*> calls = calls_named(kernel, work_items_call);
  if (calls.empty()) return false;
  if (std::ranges::any_of(instructions_of(kernel), [](auto* each) { return calls_another_file(*each); }))
    return true;
  if (calls_named(kernel, private_memory_call).empty())
    add_convention(kernel, sycl::detail::without_private_memory);
  GroupSharing sharing(kernel, calls);
  if (sharing.fits()) {
    sharing.share();
    add_convention(kernel, sycl::detail::shares_work_groups);
  }
  return true;
}

bool run_work_items_in_turn(llvm::Module& module) {
  bool found = false;
  for (llvm::Function& function : module) {
    for (llvm::CallInst* mark : calls_named(function, private_memory_call)) mark->eraseFromParent();
    for (llvm::CallInst* call : calls_named(function, work_items_call))
      found = call_body_directly(*call) != nullptr;
  }
  return found;
}

}  // namespace sluice::compiler
