#include "tools/compiler/targets/ptx/null_pointers.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/NVPTXAddrSpace.h>

namespace sluice::compiler {
namespace {

/// Global memory is exempt: its addresses are the same as generic ones.
bool may_point_outside_global_memory(const llvm::Value* pointer) {
  llvm::SmallVector<const llvm::Value*, 4> objects;
  llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
  return llvm::any_of(objects, [](const llvm::Value* object) {
    const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
    return llvm::isa<llvm::AllocaInst>(object) || (argument != nullptr && argument->hasByValAttr()) ||
           object->getType()->getPointerAddressSpace() > llvm::NVPTXAS::ADDRESS_SPACE_GLOBAL;
  });
}

bool is_generic_pointer(const llvm::Value* value) {
  return value->getType() == llvm::PointerType::getUnqual(value->getContext());
}

}  // namespace

void hide_null_pointers(llvm::Function& function) {
  llvm::SmallVector<llvm::Use*> nulls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (!llvm::isa<llvm::ICmpInst, llvm::SelectInst, llvm::PHINode>(instruction)) continue;
    auto pointers = llvm::make_filter_range(instruction.operands(), is_generic_pointer);
    const auto is_null = llvm::IsaPred<llvm::ConstantPointerNull>;
    if (llvm::none_of(pointers, is_null) || llvm::none_of(pointers, may_point_outside_global_memory))
      continue;
    for (llvm::Use& pointer : pointers) {
      if (is_null(pointer)) nulls.push_back(&pointer);
    }
  }
  if (nulls.empty()) return;
  auto* const hidden =
      new llvm::FreezeInst(nulls[0]->get(), "null", function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (llvm::Use* null : nulls) null->set(hidden);
}

}  // namespace sluice::compiler
