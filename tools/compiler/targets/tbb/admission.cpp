#include "tools/compiler/targets/tbb/admission.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

#include "tools/compiler/passes/kernel_analysis.hpp"
#include "tools/compiler/passes/vectorizer/builtins.hpp"
#include "tools/compiler/support/options.hpp"
#include "tools/compiler/support/variable_tags.hpp"

namespace sluice::compiler {
namespace {

using Constants = llvm::SetVector<const llvm::Constant*>;

void add_constants_of(const llvm::User& user, Constants& found) {
  for (const llvm::Value* operand : user.operand_values()) {
    const auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(operand);
    if (constant != nullptr && !llvm::isa<llvm::ConstantData>(constant)) found.insert(constant);
  }
}

/// The C and C++ libraries of this process stand in for the program's.
bool every_program_has(llvm::StringRef symbol) {
  return matches(symbol, "llvm.* _ZN4sycl* _ZNK4sycl* __ubsan_* __asan_* __sanitizer_* __sluice_check_*") ||
         dlsym(RTLD_DEFAULT, symbol.str().c_str()) != nullptr;
}

std::optional<std::string> objection_to_call(const llvm::CallBase& call, WorkItems work_items) {
  if (const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand())) {
    if (assembly->getAsmString().empty()) return std::nullopt;
    return "it has inline assembly";
  }
  const bool in_vectors = work_items == WorkItems::in_vectors;
  const auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
  if (callee == nullptr) return in_vectors ? std::optional("it calls through a pointer") : std::nullopt;

  const llvm::StringRef symbol = callee->getName();
  const std::string name = demangle(symbol);
  // A device pass does not destroy objects as an exception leaves, nor catch it.
  if (matches(symbol, "__cxa_throw __cxa_rethrow")) return "it throws an exception";
  if (!callee->isDeclaration()) {
    if (!in_vectors || vectorizer::runs_in_turn(*callee)) return std::nullopt;
    return fmt::format("it calls the recursive or variadic function '{}'", name);
  }
  const bool is_builtin = vectorizer::builtin_of(*callee).has_value();
  const bool switches_fibers = matches(name, "sycl::detail::suspend_* sycl::detail::join_sub_group*");
  if (in_vectors ? switches_fibers : is_builtin)
    return "it calls a SYCL_EXTERNAL function that was compiled with other options";
  if (is_builtin || every_program_has(symbol)) return std::nullopt;
  return fmt::format("it calls '{}', for which sluice-c++ has no code", name);
}

std::optional<std::string> objection_to(const llvm::Instruction& instruction, WorkItems work_items) {
  Constants used;
  add_constants_of(instruction, used);
  for (std::size_t i = 0; i != used.size(); ++i) {
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(used[i]);
    // The host pass has a copy of its own. Variables without a name of the user's are a sanitizer's.
    if (variable != nullptr && !variable->isConstant() && variable->hasInternalLinkage() &&
        !is_group_variable(*variable))
      return fmt::format("it uses the static variable '{}'", demangle(variable->getName()));
    if (!llvm::isa<llvm::Function>(used[i])) add_constants_of(*used[i], used);
  }
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
    return objection_to_call(*call, work_items);
  const auto* array = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
  if (work_items == WorkItems::in_vectors) {
    if (array != nullptr && !array->isStaticAlloca()) return "it has an array of variable length";
    if (llvm::isa<llvm::IndirectBrInst>(instruction)) return "it has a computed goto";
  }
  return std::nullopt;
}

}  // namespace

std::vector<const llvm::GlobalValue*> reachable_from(const llvm::Function& entry_point) {
  Constants found;
  found.insert(&entry_point);
  std::vector<const llvm::GlobalValue*> globals;
  for (std::size_t i = 0; i != found.size(); ++i) {
    if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(found[i])) globals.push_back(global);
    if (const auto* function = llvm::dyn_cast<llvm::Function>(found[i])) {
      for (const llvm::Instruction& instruction : llvm::instructions(*function))
        add_constants_of(instruction, found);
    } else {
      add_constants_of(*found[i], found);
    }
  }
  return globals;
}

bool calls_other_files(const llvm::Function& entry_point) {
  return llvm::any_of(reachable_from(entry_point), [](const llvm::GlobalValue* global) {
    return llvm::isa<llvm::Function>(global) && global->isDeclaration() &&
           is_external(*llvm::cast<llvm::Function>(global));
  });
}

std::optional<vectorizer::Obstacle> find_obstacle(const llvm::Function& entry_point, WorkItems work_items) {
  for (const llvm::GlobalValue* global : reachable_from(entry_point)) {
    const auto* function = llvm::dyn_cast<llvm::Function>(global);
    if (function == nullptr) continue;
    for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
      if (auto reason = objection_to(instruction, work_items))
        return vectorizer::Obstacle{std::move(*reason), location_of(instruction)};
    }
  }
  return std::nullopt;
}

}  // namespace sluice::compiler
