#include "lowering.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>

#include "integer_widths.hpp"

namespace sluice::compiler {
namespace {

using llvm::Opcode;

/// Replaces an instruction by a call that has the same operands and result.
void call_instead(const Module& module, Value* instruction, const std::string& name, Values arguments,
                  unsigned convention) {
  std::vector<llvm::Type*> parameters;
  for (Value* argument : arguments) parameters.push_back(llvm::TypeOf(argument));
  const auto count = static_cast<unsigned>(arguments.size());
  llvm::Type* type = llvm::FunctionType(llvm::TypeOf(instruction), parameters.data(), count, 0);
  Value* function = llvm::GetNamedFunction(module.get(), name.c_str());
  if (function == nullptr) {
    function = llvm::AddFunction(module.get(), name.c_str(), type);
    llvm::SetFunctionCallConv(function, convention);
  }
  Value* call = llvm::BuildCall2(Inserter(instruction), type, function, arguments.data(), count, "");
  llvm::SetInstructionCallConv(call, convention);
  replace_instruction(instruction, call);
}

Values arguments_of(Value* call) {
  Values arguments = operands_of(call);
  arguments.resize(llvm::GetNumArgOperands(call));
  return arguments;
}

/// The C function that does what this intrinsic does for doubles, if the back ends need it.
std::string library_function_for(const std::string& intrinsic) {
  constexpr std::array<std::string_view, 23> names{"acos", "asin",  "atan", "atan2", "cos",    "cosh",
                                                   "exp",  "exp10", "exp2", "ldexp", "llrint", "llround",
                                                   "log",  "log10", "log2", "lrint", "lround", "nearbyint",
                                                   "pow",  "sin",   "sinh", "tan",   "tanh"};
  if (!intrinsic.starts_with("llvm.")) return "";
  const std::string name = intrinsic.substr(5, intrinsic.find('.', 5) - 5);
  if (name == "powi") return "sluice_powi";
  return std::ranges::find(names, name) != names.end() ? name : "";
}

/// What C appends to a function's name for this argument.
const char* suffix_for(Value* argument) {
  return llvm::GetTypeKind(llvm::TypeOf(argument)) == llvm::TypeKind::double_ ? "" : "f";
}

bool only_informs_the_optimizer(const std::string& intrinsic) {
  return std::ranges::any_of(
      std::array{"llvm.assume", "llvm.lifetime.", "llvm.experimental.noalias.", "llvm.trap", "llvm.prefetch"},
      [&](const char* start) { return intrinsic.starts_with(start); });
}

/// PoCL gives each work-item its own copy of a private array only if the array itself, not just a pointer
/// into it, is used beyond a barrier. With fewer than two stores to it, PoCL tries to recompute it instead.
void touch_private_arrays_at_the_end(Value* kernel) {
  const Values instructions = instructions_of(kernel);
  const bool has_barrier = std::ranges::any_of(instructions, [](Value* instruction) {
    Value* callee = callee_of(instruction);
    return callee != nullptr && name_of(callee).find("__spirv_ControlBarrier") != std::string::npos;
  });
  if (!has_barrier) return;
  for (Value* end : instructions) {
    if (llvm::GetInstructionOpcode(end) != Opcode::ret) continue;
    for (Value* array : instructions) {
      if (llvm::GetInstructionOpcode(array) != Opcode::alloca_) continue;
      llvm::Type* byte = llvm::IntTypeInContext(llvm::GetTypeContext(llvm::TypeOf(array)), 8);
      for (int store = 0; store < 2; ++store) {
        llvm::SetVolatile(llvm::BuildStore(Inserter(end), llvm::ConstNull(byte), array), 1);
      }
    }
  }
}

/// PoCL knows a variable in local memory by its name, `<kernel>.<anything>`. One that is named otherwise is
/// shared by all work-groups that run at once.
void own_local_variables(const Module& module, Value* kernel) {
  std::map<Value*, Value*> copies;
  for (Value* instruction : instructions_of(kernel)) {
    const Values operands = operands_of(instruction);
    for (unsigned index = 0; index < operands.size(); ++index) {
      Value* shared = operands[index];
      if (llvm::IsAGlobalVariable(shared) == nullptr ||
          llvm::GetPointerAddressSpace(llvm::TypeOf(shared)) != llvm::local_address_space) {
        continue;
      }
      Value*& copy = copies[shared];
      if (copy == nullptr) {
        const std::string name = name_of(kernel) + ".local" + std::to_string(copies.size());
        copy = llvm::AddGlobalInAddressSpace(module.get(), llvm::GlobalGetValueType(shared), name.c_str(),
                                             llvm::local_address_space);
        llvm::SetLinkage(copy, llvm::Linkage::internal);
        llvm::SetInitializer(copy, llvm::GetInitializer(shared));
        llvm::SetAlignment(copy, llvm::GetAlignment(shared));
      }
      llvm::SetOperand(instruction, index, copy);
    }
  }
}

}  // namespace

void lower_to_library_calls(const Module& module) {
  const unsigned convention =
      std::string_view(llvm::GetTarget(module.get())).starts_with("spirv") ? llvm::spir_function : 0;
  for (Value* function : functions_of(module)) {
    for (Value* instruction : instructions_of(function)) {
      if (llvm::GetInstructionOpcode(instruction) == Opcode::frem) {
        call_instead(module, instruction, std::string("fmod") + suffix_for(instruction),
                     operands_of(instruction), convention);
      } else if (llvm::GetInstructionOpcode(instruction) == Opcode::call) {
        const std::string callee = name_of(callee_of(instruction));
        if (const std::string name = library_function_for(callee); !name.empty()) {
          const Values arguments = arguments_of(instruction);
          call_instead(module, instruction, name + suffix_for(arguments[0]), arguments, convention);
        } else if (callee.starts_with("_ZSt") && demangle(callee).starts_with("std::__throw_")) {
          call_instead(module, instruction, "abort", {}, convention);
        }
      }
    }
  }
}

void lower_for_spirv(const Module& module) {
  for (Value* kernel : kernels_of(module)) {
    for (Value* instruction : instructions_of(kernel)) {
      const Opcode opcode = llvm::GetInstructionOpcode(instruction);
      const std::string callee = opcode == Opcode::call ? name_of(callee_of(instruction)) : "";
      if (callee == "__sluice_local_memory") {
        replace_instruction(instruction, llvm::GetLastParam(kernel));
      } else if (only_informs_the_optimizer(callee)) {
        llvm::InstructionEraseFromParent(instruction);
      } else if (opcode == Opcode::unreachable) {
        // SPIR-V has no trap, so a work-item that would meet one just ends.
        replace_instruction(instruction, llvm::BuildRetVoid(Inserter(instruction)));
      } else if (opcode == Opcode::freeze) {
        replace_instruction(instruction, llvm::GetOperand(instruction, 0));
      }
    }
    own_local_variables(module, kernel);
    widen_odd_integers(kernel);
    touch_private_arrays_at_the_end(kernel);
  }
}

}  // namespace sluice::compiler
