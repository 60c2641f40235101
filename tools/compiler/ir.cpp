#include "ir.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>

#include "system.hpp"

namespace sluice::compiler {
namespace {

llvm::Context* context() {
  static llvm::Context* const shared = llvm::ContextCreate();
  return shared;
}

llvm::Buffer* buffer_of(std::string_view bytes) {
  return llvm::CreateMemoryBufferWithMemoryRangeCopy(bytes.data(), bytes.size(), "device code");
}

template <typename Next>
void append_list(Values& values, Value* first, const Next& next) {
  for (Value* value = first; value != nullptr; value = next(value)) values.push_back(value);
}

}  // namespace

Module parse_module(std::string_view ir) {
  llvm::Buffer* buffer = buffer_of(ir);
  llvm::Module* module = nullptr;
  char* error = nullptr;
  const bool failed = llvm::ParseIRInContext2(context(), buffer, &module, &error) != 0;
  llvm::DisposeMemoryBuffer(buffer);
  if (failed) throw Failure(std::string("LLVM cannot read the device code: ") + error);
  return Module(module);
}

std::string bitcode_of(const Module& module) { return take(llvm::WriteBitcodeToMemoryBuffer(module.get())); }

void link_needed(const Module& module, std::string_view library) {
  llvm::Module* lazy = nullptr;
  if (llvm::GetBitcodeModuleInContext2(context(), buffer_of(library), &lazy) != 0) {
    throw Failure("LLVM cannot read a device library");
  }
  Module source(lazy);
  llvm::SetTarget(lazy, llvm::GetTarget(module.get()));
  llvm::SetDataLayout(lazy, llvm::GetDataLayoutStr(module.get()));
  for (Value* function : functions_of(source)) {
    if (llvm::IsDeclaration(function) == 0 && llvm::GetLinkage(function) == llvm::Linkage::external) {
      llvm::SetLinkage(function, llvm::Linkage::link_once);
    }
  }
  if (llvm::LinkModules2(module.get(), source.release()) != 0) throw Failure("device code cannot be linked");
}

std::string take(llvm::Buffer* buffer) {
  std::string bytes(llvm::GetBufferStart(buffer), llvm::GetBufferSize(buffer));
  llvm::DisposeMemoryBuffer(buffer);
  return bytes;
}

std::string name_of(Value* value) {
  std::size_t size = 0;
  const char* name = llvm::GetValueName2(value, &size);
  return {name, size};
}

std::string demangle(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  return plain ? plain.get() : symbol;
}

bool is_kernel(Value* function) {
  const unsigned convention = llvm::GetFunctionCallConv(function);
  return convention == llvm::ptx_kernel || convention == llvm::spir_kernel;
}

bool is_external(Value* function) {
  const char* section = llvm::GetSection(function);
  return section != nullptr && std::string_view(section) == "sycl_external";
}

Value* callee_of(Value* instruction) {
  const llvm::Opcode opcode = llvm::GetInstructionOpcode(instruction);
  return opcode == llvm::Opcode::call || opcode == llvm::Opcode::invoke ? llvm::GetCalledValue(instruction)
                                                                        : nullptr;
}

Values functions_of(const Module& module) {
  Values functions;
  append_list(functions, llvm::GetFirstFunction(module.get()), llvm::GetNextFunction);
  return functions;
}

Values kernels_of(const Module& module) {
  Values kernels = functions_of(module);
  std::erase_if(kernels, [](Value* function) { return !is_kernel(function); });
  return kernels;
}

Values globals_of(const Module& module) {
  Values globals = functions_of(module);
  append_list(globals, llvm::GetFirstGlobal(module.get()), llvm::GetNextGlobal);
  append_list(globals, llvm::GetFirstGlobalAlias(module.get()), llvm::GetNextGlobalAlias);
  return globals;
}

Values instructions_of(Value* function) {
  Values instructions;
  for (auto* block = llvm::GetFirstBasicBlock(function); block != nullptr;
       block = llvm::GetNextBasicBlock(block)) {
    append_list(instructions, llvm::GetFirstInstruction(block), llvm::GetNextInstruction);
  }
  return instructions;
}

Values operands_of(Value* user) {
  Values operands(static_cast<std::size_t>(llvm::GetNumOperands(user)));
  for (unsigned i = 0; i < operands.size(); ++i) operands[i] = llvm::GetOperand(user, i);
  return operands;
}

void replace_instruction(Value* instruction, Value* replacement) {
  llvm::ReplaceAllUsesWith(instruction, replacement);
  llvm::InstructionEraseFromParent(instruction);
}

Inserter::Inserter(Value* before) : builder_(llvm::CreateBuilderInContext(context())) {
  llvm::PositionBuilderBefore(builder_, before);
}

}  // namespace sluice::compiler
