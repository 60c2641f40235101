#include "tools/compiler/passes/constants.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>

#include <cstring>
#include <map>
#include <set>

#include "tools/compiler/support/failure.hpp"

namespace sluice::compiler {
namespace {

constexpr std::uint64_t word_bytes = 8;

/// The memory that a constant fills.
class ConstantImage {
 public:
  ConstantImage(const llvm::DataLayout& layout, llvm::Constant& constant)
      : words(llvm::divideCeil(std::max<std::uint64_t>(layout.getTypeAllocSize(constant.getType()), 1),
                               word_bytes)),
        layout_(layout) {
    write(constant, 0);
  }

  std::vector<std::uint64_t> words;
  /// By the index of their word.
  std::map<std::size_t, llvm::Constant*> pointers;

 private:
  void write(llvm::Constant& constant, std::uint64_t offset) {
    llvm::Type* type = constant.getType();
    if (constant.isNullValue() || llvm::isa<llvm::UndefValue>(constant)) return;
    if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&constant)) {
      write(data->getRawDataValues().data(), data->getRawDataValues().size(), offset);
    } else if (type->isAggregateType() || type->isVectorTy()) {
      auto* structure = llvm::dyn_cast<llvm::StructType>(type);
      for (unsigned i = 0; llvm::Constant* element = constant.getAggregateElement(i); ++i) {
        write(*element,
              offset + (structure != nullptr ? layout_.getStructLayout(structure)->getElementOffset(i)
                                             : i * layout_.getTypeAllocSize(element->getType())));
      }
    } else if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) {
      write(integer->getValue().getRawData(), layout_.getTypeStoreSize(type), offset);
    } else if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant)) {
      write(real->getValue().bitcastToAPInt().getRawData(), layout_.getTypeStoreSize(type), offset);
    } else if (const auto* cast = llvm::dyn_cast<llvm::ConstantExpr>(&constant);
               cast != nullptr && (cast->getOpcode() == llvm::Instruction::IntToPtr ||
                                   cast->getOpcode() == llvm::Instruction::PtrToInt ||
                                   (cast->isCast() && cast->getOperand(0)->isNullValue()))) {
      write(*cast->getOperand(0), offset);
    } else if (type->isPointerTy() && offset % word_bytes == 0) {
      pointers[offset / word_bytes] = &constant;
    } else {
      throw Untranslatable("a constant holds an address that is not an aligned pointer");
    }
  }

  void write(const void* bytes, std::size_t count, std::uint64_t offset) {
    std::memcpy(reinterpret_cast<char*>(words.data()) + offset, bytes, count);
  }

  const llvm::DataLayout& layout_;
};

llvm::Constant* composite_of(llvm::ArrayRef<llvm::Constant*> members) {
  if (members.size() > largest_composite) {
    std::vector<llvm::Constant*> groups;
    for (; !members.empty(); members = members.drop_front(std::min(largest_composite, members.size())))
      groups.push_back(composite_of(members.take_front(largest_composite)));
    return composite_of(groups);
  }
  llvm::Type* first = members.front()->getType();
  if (llvm::all_of(members, [&](const llvm::Constant* member) { return member->getType() == first; }))
    return llvm::ConstantArray::get(llvm::ArrayType::get(first, members.size()), members);
  return llvm::ConstantStruct::getAnon(members);
}

std::set<llvm::Function*> functions_that_reach(llvm::GlobalVariable& variable) {
  std::set<llvm::Function*> functions;
  llvm::SetVector<llvm::Value*> reaching;
  reaching.insert(&variable);
  for (std::size_t i = 0; i < reaching.size(); ++i) {
    if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(reaching[i])) {
      functions.insert(instruction->getFunction());
    } else {
      reaching.insert_range(reaching[i]->users());
    }
  }
  return functions;
}

/// Depth first, so that each variable comes after those that it points to.
class Flattener {
 public:
  explicit Flattener(llvm::Module& module) : module_(module) {
    std::vector<llvm::GlobalVariable*> variables;
    for (llvm::GlobalVariable& variable : module.globals()) {
      if (variable.hasInitializer() && variable.getAddressSpace() <= global_address_space)
        variables.push_back(&variable);
    }
    waiting_.insert(variables.begin(), variables.end());
    for (llvm::GlobalVariable* variable : variables) flatten(*variable);
  }

 private:
  void flatten(llvm::GlobalVariable& variable) {
    if (waiting_.erase(&variable) == 0) return;
    open_.insert(&variable);
    const ConstantImage image(module_.getDataLayout(), *variable.getInitializer());
    std::vector<llvm::Constant*> members;
    members.reserve(image.words.size());
    for (const std::uint64_t word : image.words)
      members.push_back(llvm::ConstantInt::get(llvm::Type::getInt64Ty(module_.getContext()), word));
    for (const auto& [index, pointer] : image.pointers) {
      llvm::APInt offset(64, 0);
      auto* target = llvm::dyn_cast<llvm::GlobalVariable>(
          pointer->stripAndAccumulateConstantOffsets(module_.getDataLayout(), offset, true));
      if (open_.contains(target)) {
        store_when_kernels_start(variable, index, *pointer);
        continue;
      }
      if (target != nullptr) flatten(*target);
      members[index] = pointer;
    }
    open_.erase(&variable);

    variable.setAlignment(
        std::max(module_.getDataLayout().getPreferredAlign(&variable), llvm::Align(word_bytes)));
    variable.replaceInitializer(composite_of(members));
    variable.removeFromParent();
    module_.insertGlobalVariable(&variable);
  }

  /// All work-items store the same value, and each does so before it reads.
  static void store_when_kernels_start(llvm::GlobalVariable& variable, std::size_t index,
                                       llvm::Constant& pointer) {
    variable.setConstant(false);
    for (llvm::Function* kernel : functions_that_reach(variable)) {
      llvm::IRBuilder<> at(&*kernel->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      at.CreateAlignedStore(&pointer, at.CreatePtrAdd(&variable, at.getInt64(index * word_bytes)),
                            llvm::Align(word_bytes));
    }
  }

  llvm::Module& module_;
  std::set<llvm::GlobalVariable*> waiting_;
  /// Those that are being flattened.
  std::set<llvm::GlobalVariable*> open_;
};

}  // namespace

void flatten_constants(llvm::Module& module) { const Flattener flattener(module); }

}  // namespace sluice::compiler
