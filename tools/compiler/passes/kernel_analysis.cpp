#include "tools/compiler/passes/kernel_analysis.hpp"

#include <fmt/core.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Regex.h>

#include <sycl/detail/device_code.hpp>

#include "tools/compiler/passes/failures.hpp"
#include "tools/compiler/passes/work_item_queries.hpp"
#include "tools/compiler/support/variable_tags.hpp"

namespace sluice::compiler {
namespace {

class Analyzer {
 public:
  explicit Analyzer(const llvm::Function& kernel) : name_(kernel_name(kernel.getName())) {
    visit_function(kernel);
  }

  KernelAnalysis result;

 private:
  std::string message(std::string_view problem) const {
    return fmt::format("{}: error: {} (in the kernel '{}')", location_of(*instruction_), problem, name_);
  }
  void reject(std::string_view problem) { result.errors.insert(message(problem)); }

  void visit_function(const llvm::Function& function) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      instruction_ = &instruction;
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      visit_type(instruction.getType());
      for (const llvm::Use& operand : instruction.operands()) {
        visit_type(operand->getType());
        const auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
        if (constant != nullptr && (call == nullptr || !call->isCallee(&operand))) visit_constant(*constant);
      }
      if (instruction.isAtomic() && llvm::any_of(instruction.operands(), [](const llvm::Value* operand) {
            return operand->getType()->getScalarSizeInBits() == 64;
          })) {
        result.features |= sycl::detail::needs_atomic64;
      }
      if (call != nullptr && !call->isInlineAsm()) visit_call(*call);
      const auto* array = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (array != nullptr && !llvm::isa<llvm::Constant>(array->getArraySize()))
        reject("a device cannot have an array of variable length");
    }
  }

  void visit_type(const llvm::Type* type) {
    switch (type->getScalarType()->getTypeID()) {
      case llvm::Type::HalfTyID: result.features |= sycl::detail::needs_fp16; break;
      case llvm::Type::DoubleTyID: result.features |= sycl::detail::needs_fp64; break;
      case llvm::Type::FP128TyID: reject("a device has no floating-point numbers of 128 bits"); break;
      default: break;
    }
  }

  void visit_constant(const llvm::Constant& constant) {
    const llvm::StringRef name = constant.getName();
    if (name.starts_with("_ZTI") || is_inside_libdevice(name) || !seen_.insert(&constant).second) return;
    if (name.starts_with("_ZTV")) return reject("a device cannot use a class with virtual functions");
    if (llvm::isa<llvm::Function>(constant)) {
      // A destructor is handed over with an exception, which has its own error.
      if (!llvm::isa<llvm::CallBase>(instruction_))
        reject(fmt::format("a device cannot take the address of '{}'", demangle(name)));
      return;
    }
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&constant);
    if (variable != nullptr && is_device_global(*variable)) return;
    if (variable != nullptr && variable->getAddressSpace() != local_address_space &&
        (!variable->isConstant() || variable->isDeclaration())) {
      return reject(
          fmt::format("a device cannot use the host's variable '{}'; capture a copy, or make it constexpr",
                      demangle(name)));
    }
    for (const llvm::Value* part : constant.operands()) {
      if (const auto* inner = llvm::dyn_cast<llvm::Constant>(part)) visit_constant(*inner);
    }
  }

  void visit_call(const llvm::CallBase& call) {
    const auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
    if (callee == nullptr)
      return reject("a device cannot call a virtual function or through a function pointer");
    const std::string_view symbol = callee->getName();
    const std::string name = demangle(symbol);
    if (is_device_builtin(symbol)) {
      if (name.find("Subgroup") != std::string::npos || name.starts_with("__spirv_Group"))
        result.features |= sycl::detail::needs_sub_groups;
      if (name.starts_with("__spirv_Atomic") && name.find("long") != std::string::npos) {
        result.features |= sycl::detail::needs_atomic64;
      }
    } else if (!callee->isDeclaration()) {
      reject(fmt::format("a device cannot call the recursive or variadic function '{}'", name));
    } else if (symbol.starts_with("_ZN4sycl6detail") && symbol.find("_texel") != std::string::npos) {
      result.uses_images = true;
    } else if (is_external(*callee)) {
      result.unresolved.insert(message(fmt::format(
          "no object that sluice-c++ compiled for this target defines the SYCL_EXTERNAL function '{}'",
          name)));
    } else if (symbol.starts_with("__cxa_guard")) {
      reject("a device cannot initialize a static variable");
    } else if (symbol.starts_with("__cxa_")) {
      reject("a device cannot throw or catch exceptions");
    } else if (name.starts_with("operator new") || name.starts_with("operator delete")) {
      reject("a device cannot allocate or free memory");
    } else {
      reject(fmt::format(
          "'{}' has no code for devices; define it in this file or a header, or declare it SYCL_EXTERNAL",
          name));
    }
  }

  std::string name_;
  const llvm::Instruction* instruction_ = nullptr;
  std::set<const llvm::Constant*> seen_;
};

}  // namespace

KernelAnalysis analyze(const llvm::Function& kernel) { return Analyzer(kernel).result; }

std::uint64_t argument_bytes(const llvm::Function& kernel) {
  constexpr std::uint64_t word = 8;
  std::uint64_t bytes = 0;
  for (const llvm::Argument& parameter : kernel.args())
    bytes +=
        llvm::alignTo(std::max(parameter.getPassPointeeByValueCopySize(kernel.getDataLayout()), word), word);
  return bytes + word;
}

std::string location_of(const llvm::Instruction& instruction) {
  std::string innermost;
  for (const llvm::DILocation* at = instruction.getDebugLoc(); at != nullptr; at = at->getInlinedAt()) {
    if (at->getLine() == 0) continue;
    const llvm::StringRef file = at->getFilename();
    std::string line = fmt::format("{}:{}:{}", file.str(), at->getLine(), at->getColumn());
    if (is_users_file(file)) return line;
    if (innermost.empty()) innermost = line;
  }
  return innermost.empty() ? "sluice-c++" : innermost;
}

bool is_users_file(llvm::StringRef file) {
  return !file.contains("include/sycl/") && !file.contains("include/c++/") && !file.contains("/usr/include/");
}

bool is_written_by_user(const llvm::Instruction& instruction) {
  const llvm::DILocation* at = instruction.getDebugLoc();
  return at != nullptr && at->getLine() != 0 && is_users_file(at->getFilename());
}

bool is_spirv_collective(llvm::StringRef symbol) {
  return symbol.contains("__spirv_ControlBarrier") || symbol.contains("__spirv_SubgroupShuffle") ||
         symbol.contains("__spirv_Group");
}

bool is_device_builtin(std::string_view symbol) {
  const std::string name = demangle(symbol);
  return (name.starts_with("llvm.") && !name.starts_with("llvm.x86.")) || name.starts_with("__spirv_") ||
         name == "__sluice_local_memory" || name == failure_mark || name == "__nvvm_reflect" ||
         name == work_item_entry || name == "printf" || name == "vprintf" || is_inside_libdevice(name);
}

bool is_inside_libdevice(std::string_view symbol) {
  return symbol.starts_with("__internal_") || symbol.starts_with("__cudart_");
}

std::string kernel_name(std::string_view symbol) {
  // The symbol is that of kernel_symbol<Name, hash>.
  const std::string type = demangle(symbol);
  const std::size_t begin = type.find('<') + 1;
  std::string name = type.substr(begin, type.rfind(", ") - begin);
  // The lambdas round a kernel, such as its command group, tell a reader nothing.
  const llvm::Regex enclosing_lambda(R"(\{lambda\([^{}]*\)#[0-9]+\}::operator\(\)\([^{}]*\)( const)?::)");
  while (enclosing_lambda.match(name)) name = enclosing_lambda.sub("", name);
  return name;
}

}  // namespace sluice::compiler
