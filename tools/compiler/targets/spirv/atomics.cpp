#include "tools/compiler/targets/spirv/atomics.hpp"

#include <fmt/core.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <sycl/memory_model.hpp>

namespace sluice::compiler {
namespace {

using llvm::Value;

const char* instruction_for(llvm::AtomicRMWInst::BinOp operation) {
  switch (operation) {
    using enum llvm::AtomicRMWInst::BinOp;
    case Xchg: return "AtomicExchange";
    case Add: return "AtomicIAdd";
    case Sub: return "AtomicISub";
    case And: return "AtomicAnd";
    case Or: return "AtomicOr";
    case Xor: return "AtomicXor";
    case Min: return "AtomicSMin";
    case Max: return "AtomicSMax";
    case UMin: return "AtomicUMin";
    case UMax: return "AtomicUMax";
    default: return nullptr;
  }
}

class AtomicLowering {
 public:
  explicit AtomicLowering(llvm::Instruction& old) : old_(old), at_(&old) {}

  Value* build() {
    if (auto* fence = llvm::dyn_cast<llvm::FenceInst>(&old_))
      return call("MemoryBarrier", at_.getVoidTy(), {scope(), semantics(fence->getOrdering())});
    if (auto* read = llvm::dyn_cast<llvm::LoadInst>(&old_))
      return from_bits(load(read->getPointerOperand(), read->getOrdering()), old_.getType());
    if (auto* write = llvm::dyn_cast<llvm::StoreInst>(&old_)) {
      return call("AtomicStore", at_.getVoidTy(),
                  {write->getPointerOperand(), scope(), semantics(write->getOrdering()),
                   bits(write->getValueOperand())});
    }
    if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&old_)) {
      Value* expected = bits(exchange->getCompareOperand());
      Value* seen = compare_exchange(exchange->getPointerOperand(), exchange->getMergedOrdering(), expected,
                                     bits(exchange->getNewValOperand()));
      Value* pair = at_.CreateInsertValue(llvm::PoisonValue::get(old_.getType()),
                                          from_bits(seen, exchange->getCompareOperand()->getType()), 0);
      return at_.CreateInsertValue(pair, at_.CreateICmpEQ(seen, expected), 1);
    }
    auto& update = llvm::cast<llvm::AtomicRMWInst>(old_);
    const char* name = instruction_for(update.getOperation());
    if (name == nullptr) return update_in_loop(update);
    Value* operand = bits(update.getValOperand());
    return from_bits(call(name, operand->getType(),
                          {update.getPointerOperand(), scope(), semantics(update.getOrdering()), operand}),
                     old_.getType());
  }

 private:
  Value* scope() {
    using sycl::memory_scope;
    const auto name = old_.getContext().getSyncScopeName(*llvm::getAtomicSyncScopeID(&old_));
    return at_.getInt32(sycl::detail::spirv_scope(
        llvm::StringSwitch<memory_scope>(name.value_or(""))
            .Cases({"singlethread", "subgroup", "workgroup"}, memory_scope::work_group)
            .Case("device", memory_scope::device)
            .Default(memory_scope::system)));
  }

  Value* semantics(llvm::AtomicOrdering ordering) {
    using sycl::memory_order;
    memory_order order = memory_order::relaxed;
    if (llvm::isAcquireOrStronger(ordering)) order = memory_order::acquire;
    if (llvm::isReleaseOrStronger(ordering))
      order = order == memory_order::acquire ? memory_order::acq_rel : memory_order::release;
    if (ordering == llvm::AtomicOrdering::SequentiallyConsistent) order = memory_order::seq_cst;
    return at_.getInt32(sycl::detail::spirv_semantics(order));
  }

  llvm::Type* bits_type(llvm::Type* type) {
    return at_.getIntNTy(old_.getDataLayout().getTypeSizeInBits(type));
  }
  Value* bits(Value* value) { return at_.CreateBitOrPointerCast(value, bits_type(value->getType())); }
  Value* from_bits(Value* value, llvm::Type* type) { return at_.CreateBitOrPointerCast(value, type); }

  /// A suffix keeps the overloads apart.
  Value* call(std::string_view name, llvm::Type* result, llvm::ArrayRef<Value*> operands) {
    std::string symbol = fmt::format("__spirv_{}", name);
    llvm::raw_string_ostream out(symbol);
    out << '(' << *result << *operands.front()->getType() << *operands.back()->getType() << ')';
    return call_function(at_, symbol, result, operands, llvm::CallingConv::SPIR_FUNC);
  }

  Value* load(Value* pointer, llvm::AtomicOrdering ordering) {
    return call("AtomicLoad", bits_type(old_.getType()), {pointer, scope(), semantics(ordering)});
  }

  Value* compare_exchange(Value* pointer, llvm::AtomicOrdering ordering, Value* expected, Value* desired) {
    return call(
        "AtomicCompareExchange", expected->getType(),
        {pointer, scope(), semantics(ordering),
         semantics(llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(ordering)), desired, expected});
  }

  Value* update_in_loop(llvm::AtomicRMWInst& update) {
    Value* first = load(update.getPointerOperand(), llvm::AtomicOrdering::Monotonic);
    llvm::BasicBlock* before = update.getParent();
    llvm::BasicBlock* loop = before->splitBasicBlock(&update);
    llvm::BasicBlock* after = loop->splitBasicBlock(&update);
    loop->getTerminator()->eraseFromParent();
    at_.SetInsertPoint(loop);
    llvm::PHINode* expected = at_.CreatePHI(first->getType(), 2);
    Value* value = from_bits(expected, update.getType());
    Value* desired =
        bits(llvm::buildAtomicRMWValue(update.getOperation(), at_, value, update.getValOperand()));
    Value* seen = compare_exchange(update.getPointerOperand(), update.getOrdering(), expected, desired);
    at_.CreateCondBr(at_.CreateICmpEQ(seen, expected), after, loop);
    expected->addIncoming(first, before);
    expected->addIncoming(seen, loop);
    return value;
  }

  llvm::Instruction& old_;
  llvm::IRBuilder<> at_;
};

}  // namespace

void lower_atomics(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (instruction->isAtomic()) replace_instruction(*instruction, AtomicLowering(*instruction).build());
  }
}

}  // namespace sluice::compiler
