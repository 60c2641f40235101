#include "llvm_api.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "system.hpp"

namespace sluice::compiler::llvm {
namespace {

void* library = nullptr;

}  // namespace

void load(const std::filesystem::path& clang) {
  if (library != nullptr) return;
  const std::filesystem::path name = "libLLVM.so.22.1";
  const std::filesystem::path beside_clang = canonical(clang).parent_path() / "../lib" / name;
  library = dlopen((exists(beside_clang) ? beside_clang : name).c_str(), RTLD_LAZY);
  if (library == nullptr) throw Failure(fmt::format("cannot load clang's LLVM library: {}", dlerror()));

  for (const char* target : {"NVPTX", "SPIRV"}) {
    for (const char* part : {"TargetInfo", "Target", "TargetMC", "AsmPrinter"}) {
      // A target that this LLVM lacks is reported when it is asked for.
      void* initialize = dlsym(library, fmt::format("LLVMInitialize{}{}", target, part).c_str());
      if (initialize != nullptr) reinterpret_cast<void (*)()>(initialize)();
    }
  }
}

void* find_symbol(const char* name) {
  void* address = dlsym(library, name);
  if (address == nullptr) throw Failure(fmt::format("clang's LLVM library lacks {}", name));
  return address;
}

}  // namespace sluice::compiler::llvm
