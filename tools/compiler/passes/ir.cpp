#include "tools/compiler/passes/ir.hpp"

#include <cxxabi.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

#include <cstdlib>

#include "tools/compiler/support/failure.hpp"

namespace sluice::compiler {
namespace {

llvm::LLVMContext& shared_context() {
  static auto* const context = new llvm::LLVMContext;
  return *context;
}

/// A copy, because LLVM's readers want their input aligned and terminated.
std::unique_ptr<llvm::MemoryBuffer> buffer_of(std::string_view bytes) {
  return llvm::MemoryBuffer::getMemBufferCopy(bytes, "device code");
}

}  // namespace

std::unique_ptr<llvm::Module> parse_module(std::string_view ir) {
  llvm::SMDiagnostic error;
  auto module = llvm::parseIR(*buffer_of(ir), error, shared_context());
  if (!module) {
    throw Failure("LLVM cannot read the device code: " + error.getMessage().str() + "\n" +
                  error.getLineContents().str());
  }
  return module;
}

std::unique_ptr<llvm::Module> parse_device_pass(std::string_view text) {
  // The list goes before the text is parsed, because for SPIR-V clang writes an ill-typed one if a template's
  // static member or an inline variable is in it.
  std::string kept(text);
  if (const std::size_t line = kept.find("\n@llvm.global_ctors = "); line != std::string::npos)
    kept.erase(line, kept.find('\n', line + 1) - line);
  return parse_module(kept);
}

std::string bitcode_of(const llvm::Module& module) {
  std::string bytes;
  llvm::raw_string_ostream out(bytes);
  llvm::WriteBitcodeToFile(module, out);
  return bytes;
}

namespace {

/// The linker takes any structure of the right layout for a function's result, and a call that names another
/// would not be inlined.
void match_result_types(llvm::Module& module) {
  const llvm::DataLayout& layout = module.getDataLayout();
  for (llvm::Function& function : module) {
    llvm::Type* const given = function.getReturnType();
    if (!given->isStructTy()) continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (call == nullptr || call->getCalledOperand() != &function) continue;
      llvm::Type* const wanted = call->getType();
      if (wanted == given || !wanted->isStructTy() ||
          layout.getTypeAllocSize(wanted) != layout.getTypeAllocSize(given) ||
          call->getFunctionType()->params() != function.getFunctionType()->params())
        continue;
      llvm::IRBuilder<> at(&call->getFunction()->front().front());
      llvm::AllocaInst* bytes = at.CreateAlloca(given);
      at.SetInsertPoint(call);
      llvm::CallInst* matched = at.CreateCall(&function, llvm::SmallVector<llvm::Value*>(call->args()));
      matched->setCallingConv(call->getCallingConv());
      matched->setAttributes(call->getAttributes());
      at.CreateStore(matched, bytes);
      replace_instruction(*call, at.CreateAlignedLoad(wanted, bytes, bytes->getAlign()));
    }
  }
}

}  // namespace

void link_needed(llvm::Module& module, std::string_view library) {
  auto lazy = llvm::getOwningLazyBitcodeModule(buffer_of(library), module.getContext());
  if (!lazy) throw Failure("LLVM cannot read a device library: " + llvm::toString(lazy.takeError()));
  llvm::Module& source = **lazy;
  source.setTargetTriple(module.getTargetTriple());
  source.setDataLayout(module.getDataLayout());
  for (llvm::Function& function : source) {
    if (!function.isDeclaration() && function.hasExternalLinkage())
      function.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  }
  if (llvm::Linker::linkModules(module, std::move(*lazy))) throw Failure("device code cannot be linked");
  match_result_types(module);
}

std::string demangle(std::string_view symbol) {
  std::string mangled(symbol);
  if (!symbol.starts_with("_Z")) return mangled;
  // The C++ library's spelling, which the runtime's messages have too.
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), &std::free);
  return plain ? plain.get() : mangled;
}

bool is_external(const llvm::Function& function) { return function.getSection() == "sycl_external"; }

llvm::StringRef callee_name(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const auto* callee = call != nullptr ? llvm::dyn_cast<llvm::Function>(call->getCalledOperand()) : nullptr;
  return callee != nullptr ? callee->getName() : "";
}

Functions kernels_of(llvm::Module& module) {
  Functions kernels;
  for (llvm::Function& function : module) {
    if (function.hasKernelCallingConv()) kernels.push_back(&function);
  }
  return kernels;
}

std::vector<llvm::Instruction*> instructions_of(llvm::Function& function) {
  std::vector<llvm::Instruction*> all;
  for (llvm::Instruction& instruction : llvm::instructions(function)) all.push_back(&instruction);
  return all;
}

llvm::CallInst* call_function(llvm::IRBuilderBase& at, llvm::StringRef name, llvm::Type* result,
                              llvm::ArrayRef<llvm::Value*> arguments, llvm::CallingConv::ID convention) {
  llvm::SmallVector<llvm::Type*> parameters;
  for (const llvm::Value* argument : arguments) parameters.push_back(argument->getType());
  llvm::FunctionCallee function = at.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, llvm::FunctionType::get(result, parameters, false));
  llvm::cast<llvm::Function>(function.getCallee())->setCallingConv(convention);
  llvm::CallInst* call = at.CreateCall(function, arguments);
  call->setCallingConv(convention);
  return call;
}

Untranslatable untranslatable(const llvm::Value& value) {
  std::string text;
  llvm::raw_string_ostream(text) << value;
  return Untranslatable("there is no translation of '" + llvm::StringRef(text).trim().str() + "'");
}

llvm::Function& with_last_parameter(llvm::Function& kernel, llvm::Type* type) {
  llvm::SmallVector<llvm::Type*> parameters(kernel.getFunctionType()->params());
  parameters.push_back(type);
  llvm::Function* longer =
      llvm::Function::Create(llvm::FunctionType::get(kernel.getReturnType(), parameters, false),
                             kernel.getLinkage(), "", kernel.getParent());
  longer->copyAttributesFrom(&kernel);
  longer->copyMetadata(&kernel, 0);
  longer->takeName(&kernel);
  longer->splice(longer->begin(), &kernel);
  for (llvm::Argument& parameter : kernel.args())
    parameter.replaceAllUsesWith(longer->getArg(parameter.getArgNo()));
  kernel.eraseFromParent();
  // The optimizer has listed what the kernel may touch and whether it returns.
  longer->removeFnAttr(llvm::Attribute::Memory);
  longer->removeFnAttr(llvm::Attribute::NoReturn);
  return *longer;
}

void replace_instruction(llvm::Instruction& instruction, llvm::Value* replacement) {
  instruction.replaceAllUsesWith(replacement);
  instruction.eraseFromParent();
}

}  // namespace sluice::compiler
