#include "tools/compiler/passes/failures.hpp"

#include <fmt/core.h>
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <optional>

#include "tools/compiler/passes/kernel_analysis.hpp"

namespace sluice::compiler {
namespace {

constexpr const char* message_attribute = "sluice-message";

/// Nothing unless the call is a failure.
std::optional<std::string> message_of(const llvm::CallInst& call) {
  const llvm::StringRef callee = callee_name(call);
  if (callee == "__assert_fail") {
    llvm::StringRef condition;
    llvm::getConstantStringInfo(call.getArgOperand(0)->stripPointerCasts(), condition);
    return fmt::format("the assertion '{}' failed", condition.str());
  }
  if (callee == "llvm.trap") return "the kernel reached a trap";
  if (callee == "abort") return "the kernel called abort";
  if (!callee.starts_with("_ZSt")) return std::nullopt;
  const std::string signature = demangle(callee);
  llvm::StringRef name = llvm::StringRef(signature).split('(').first;
  if (name == "std::terminate") return "the kernel called std::terminate";
  if (name == "std::__glibcxx_assert_fail") return "an assertion of the standard library failed";
  if (!name.consume_front("std::__throw_")) return std::nullopt;
  name.consume_back("_fmt");
  return fmt::format("the standard library would throw std::{}", name.str());
}

/// clang writes what follows an assertion's call into the next block, which nothing branches to.
void continue_after(llvm::CallInst& call) {
  llvm::BasicBlock* next = call.getParent()->getNextNode();
  llvm::Instruction* end = call.getNextNode();
  if (next == nullptr || !llvm::isa<llvm::UnreachableInst>(end) || !llvm::pred_empty(next)) return;
  replace_instruction(*end, llvm::IRBuilder<>(end).CreateBr(next));
}

bool is_failure(const llvm::Instruction* instruction) {
  return callee_name(*instruction) == llvm::StringRef(failure_mark);
}

bool meets_other_work_items(const llvm::Instruction& instruction) {
  const llvm::StringRef callee = callee_name(instruction);
  return is_spirv_collective(callee) || callee.starts_with("llvm.nvvm.bar") ||
         callee.starts_with("llvm.nvvm.shfl");
}

}  // namespace

void throw_failures(llvm::Module& module, llvm::StringRef thrower) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction* instruction : instructions_of(function)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(instruction);
      const auto message = call != nullptr ? message_of(*call) : std::nullopt;
      if (!message || callee_name(*call).contains("__throw_")) continue;
      llvm::IRBuilder<> at(call);
      llvm::Value* text = at.CreateGlobalString(fmt::format("{}: {}", location_of(*call), *message));
      llvm::Function* callee =
          call_function(at, thrower, at.getVoidTy(), {text}, llvm::CallingConv::C)->getCalledFunction();
      callee->setDoesNotReturn();
      callee->addFnAttr(llvm::Attribute::Cold);
      call->eraseFromParent();
    }
  }
}

void mark_failures(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction* instruction : instructions_of(function)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(instruction);
      const auto message = call != nullptr ? message_of(*call) : std::nullopt;
      if (!message) continue;
      if (callee_name(*call) == "__assert_fail") continue_after(*call);
      llvm::IRBuilder<> at(call);
      llvm::CallInst* mark = call_function(at, failure_mark, at.getVoidTy(), {}, llvm::CallingConv::C);
      mark->addFnAttr(llvm::Attribute::get(module.getContext(), message_attribute, *message));
      for (const auto kind : {llvm::Attribute::NoMerge, llvm::Attribute::Cold, llvm::Attribute::NoUnwind})
        mark->addFnAttr(kind);
      mark->setOnlyAccessesInaccessibleMemory();
      call->eraseFromParent();
    }
  }
}

bool can_fail(llvm::Function& kernel) { return llvm::any_of(instructions_of(kernel), is_failure); }

std::vector<std::string> report_failures(llvm::Module& module) {
  std::vector<std::string> messages;
  for (llvm::Function* original : kernels_of(module)) {
    if (!can_fail(*original)) continue;
    llvm::Function& kernel = with_last_parameter(*original, llvm::Type::getInt64Ty(module.getContext()));
    for (llvm::Instruction* mark : instructions_of(kernel)) {
      if (!is_failure(mark)) continue;
      const llvm::Attribute text = llvm::cast<llvm::CallInst>(mark)->getFnAttr(message_attribute);
      messages.push_back(fmt::format("{}: {}", location_of(*mark), text.getValueAsString().str()));

      llvm::BasicBlock* block = mark->getParent();
      llvm::BasicBlock* rest = block->splitBasicBlock(mark->getNextNode());
      llvm::IRBuilder<> at(mark);
      llvm::Value* word = at.CreateIntToPtr(std::prev(kernel.arg_end()), at.getPtrTy(global_address_space));
      at.CreateAlignedStore(at.getInt32(messages.size()), word, llvm::Align(4), /*isVolatile=*/true);
      const bool is_awaited = llvm::any_of(llvm::depth_first(rest), [](const llvm::BasicBlock* later) {
        return llvm::any_of(*later, meets_other_work_items);
      });
      if (!is_awaited)
        llvm::ReplaceInstWithInst(block->getTerminator(), llvm::ReturnInst::Create(module.getContext()));
      mark->eraseFromParent();
    }
    llvm::EliminateUnreachableBlocks(kernel);
  }
  return messages;
}

}  // namespace sluice::compiler
