#include "tools/compiler/targets/spirv/id_ranges.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/ConstantRange.h>

#include "tools/compiler/support/options.hpp"

namespace sluice::compiler {
namespace {

constexpr std::string_view global_id = "__spirv_BuiltInGlobalInvocationId*";

void bound_queries(llvm::Module& module, std::string_view patterns, std::uint64_t begin, std::uint64_t end) {
  for (llvm::Function& query : module) {
    if (!query.isDeclaration() || !matches(demangle(query.getName()), patterns)) continue;
    const unsigned bits = query.getReturnType()->getIntegerBitWidth();
    query.addRangeRetAttr({llvm::APInt(bits, begin), llvm::APInt(bits, end)});
  }
}

}  // namespace

void bound_local_ids(llvm::Module& module) {
  // The OpenCL backend holds its devices to this, and Level Zero's are far below it.
  constexpr std::uint64_t largest = 1 << 16;
  bound_queries(module, "__spirv_BuiltInLocal* __spirv_BuiltInSubgroupLocal* __spirv_BuiltInSubgroupId*", 0,
                largest);
  bound_queries(module,
                "__spirv_BuiltInWorkgroupSize* __spirv_BuiltInSubgroupSize* __spirv_BuiltInSubgroupMaxSize* "
                "__spirv_BuiltInNumSubgroups*",
                1, largest + 1);
}

void bound_global_ids(llvm::Module& module) { bound_queries(module, global_id, 0, std::uint64_t{1} << 31); }

bool narrows_global_id(llvm::Function& kernel) {
  using llvm::Instruction;
  llvm::SetVector<Instruction*> derived;
  for (Instruction* instruction : instructions_of(kernel)) {
    if (matches(demangle(callee_name(*instruction)), global_id)) derived.insert(instruction);
  }
  for (std::size_t i = 0; i != derived.size(); ++i) {
    const unsigned opcode = derived[i]->getOpcode();
    if (opcode == Instruction::Trunc || opcode == Instruction::And || opcode == Instruction::AShr)
      return true;
    for (llvm::User* user : derived[i]->users()) {
      if (llvm::isa<llvm::BinaryOperator, llvm::TruncInst, llvm::PHINode, llvm::SelectInst, llvm::FreezeInst>(
              user))
        derived.insert(llvm::cast<Instruction>(user));
    }
  }
  return false;
}

}  // namespace sluice::compiler
