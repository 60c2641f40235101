#include "kernel_analysis.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <sycl/detail/device_code.hpp>

namespace sluice::compiler {
namespace {

using llvm::TypeKind;

/// The innermost line, among the calls that were inlined into this instruction, that is the user's.
std::string location_of(Value* instruction) {
  std::string innermost;
  for (auto* at = llvm::InstructionGetDebugLoc(instruction); at != nullptr;
       at = llvm::DILocationGetInlinedAt(at)) {
    unsigned size = 0;
    const char* name = llvm::DIFileGetFilename(llvm::DIScopeGetFile(llvm::DILocationGetScope(at)), &size);
    const std::string file(name, size);
    if (llvm::DILocationGetLine(at) == 0) continue;
    const std::string line =
        fmt::format("{}:{}:{}", file, llvm::DILocationGetLine(at), llvm::DILocationGetColumn(at));
    const auto is_in = [&](const char* folder) { return file.find(folder) != std::string::npos; };
    if (!is_in("include/sycl/") && !is_in("include/c++/") && !is_in("/usr/include/")) return line;
    if (innermost.empty()) innermost = line;
  }
  return innermost.empty() ? "sluice-c++" : innermost;
}

class Analyzer {
 public:
  explicit Analyzer(Value* kernel) : name_(kernel_name(name_of(kernel))) { visit_function(kernel); }

  KernelAnalysis result;

 private:
  std::string message(std::string_view problem) const {
    return fmt::format("{}: error: {} (in the kernel '{}')", location_of(instruction_), problem, name_);
  }
  void reject(std::string_view problem) { result.errors.insert(message(problem)); }

  void visit_function(Value* function) {
    for (Value* instruction : instructions_of(function)) {
      instruction_ = instruction;
      Value* const callee = callee_of(instruction);
      visit_type(llvm::TypeOf(instruction));
      for (Value* operand : operands_of(instruction)) {
        visit_type(llvm::TypeOf(operand));
        if (operand != callee && llvm::IsAConstant(operand) != nullptr) visit_constant(operand);
      }
      if (callee != nullptr) visit_call(callee);
      const llvm::Opcode opcode = llvm::GetInstructionOpcode(instruction);
      if (opcode == llvm::Opcode::alloca_ && llvm::IsAConstant(llvm::GetOperand(instruction, 0)) == nullptr) {
        reject("a device cannot have an array of variable length");
      }
    }
  }

  void visit_type(llvm::Type* type) {
    switch (llvm::GetTypeKind(type)) {
      case TypeKind::half: result.features |= sycl::detail::needs_fp16; break;
      case TypeKind::double_: result.features |= sycl::detail::needs_fp64; break;
      case TypeKind::x86_fp80:
      case TypeKind::fp128: reject("a device has no 'long double' or '__float128'"); break;
      case TypeKind::vector: visit_type(llvm::GetElementType(type)); break;
      default: break;
    }
  }

  void visit_constant(Value* constant) {
    const std::string name = name_of(constant);
    if (name.starts_with("_ZTI") || is_inside_libdevice(name) || !seen_.insert(constant).second) return;
    if (name.starts_with("_ZTV")) return reject("a device cannot use a class with virtual functions");
    if (llvm::IsAFunction(constant) != nullptr) {
      // A destructor is handed over with an exception, which has its own error.
      if (callee_of(instruction_) == nullptr)
        reject(fmt::format("a device cannot take the address of '{}'", demangle(name)));
      return;
    }
    if (llvm::IsAGlobalVariable(constant) != nullptr &&
        llvm::GetPointerAddressSpace(llvm::TypeOf(constant)) != llvm::local_address_space &&
        (llvm::IsGlobalConstant(constant) == 0 || llvm::IsDeclaration(constant) != 0)) {
      return reject(
          fmt::format("a device cannot use the host's variable '{}'; capture a copy, or make it constexpr",
                      demangle(name)));
    }
    for (Value* part : operands_of(constant)) visit_constant(part);
  }

  void visit_call(Value* callee) {
    if (llvm::IsAInlineAsm(callee) != nullptr) return;
    if (llvm::IsAFunction(callee) == nullptr) {
      return reject("a device cannot call a virtual function or through a function pointer");
    }
    const std::string symbol = name_of(callee);
    const std::string name = demangle(symbol);
    if (is_device_builtin(symbol)) {
      if (name.find("Subgroup") != std::string::npos) result.features |= sycl::detail::needs_sub_groups;
      if (name.starts_with("__spirv_Atomic") && name.find("long") != std::string::npos) {
        result.features |= sycl::detail::needs_atomic64;
      }
    } else if (llvm::IsDeclaration(callee) == 0) {
      reject(fmt::format("a device cannot call the recursive or variadic function '{}'", name));
    } else if (symbol.starts_with("_ZN4sycl6detail") && symbol.find("_texel") != std::string::npos) {
      result.uses_images = true;
    } else if (is_external(callee)) {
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
  Value* instruction_ = nullptr;
  std::set<Value*> seen_;
};

}  // namespace

KernelAnalysis analyze(Value* kernel) { return Analyzer(kernel).result; }

bool is_device_builtin(const std::string& symbol) {
  const std::string name = demangle(symbol);
  return (name.starts_with("llvm.") && !name.starts_with("llvm.x86.")) || name.starts_with("__spirv_") ||
         name == "__sluice_local_memory" || name == "__assertfail" || name == "__nvvm_reflect" ||
         is_inside_libdevice(name);
}

bool is_inside_libdevice(const std::string& symbol) {
  return symbol.starts_with("__internal_") || symbol.starts_with("__cudart_");
}

std::string kernel_name(const std::string& symbol) {
  // The symbol is that of device_symbol<Name, kernel_closure<...>, size>.
  const std::string type = demangle(symbol);
  const std::size_t begin = type.find('<') + 1;
  return type.substr(begin, type.find(", sycl::detail::kernel_closure<") - begin);
}

}  // namespace sluice::compiler
