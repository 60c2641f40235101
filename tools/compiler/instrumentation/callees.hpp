#pragma once

#include <llvm/IR/InstrTypes.h>

/// What the checker must know of the functions that a program calls, by their symbols.
namespace sluice::compiler {

/// Empty for a call through a pointer.
llvm::StringRef name_of_callee(const llvm::CallBase& call);

bool is_sycl_function(llvm::StringRef symbol);

/// With the first three parameters of memcpy, and of memset.
bool copies_memory(llvm::StringRef symbol);
bool sets_memory(llvm::StringRef symbol);

/// Returns as many bytes as its first argument says.
bool allocates(llvm::StringRef symbol);
/// Returns as many bytes of the work-group's own as its second argument says.
bool gives_work_group_memory(llvm::StringRef symbol);
/// Frees its first argument.
bool deallocates(llvm::StringRef symbol);

/// Whether it is known that no thread can learn from the function how far another has got.
bool never_synchronizes(llvm::StringRef symbol);
/// The checker's stand-in for a function that starts or joins a std::thread; otherwise empty.
llvm::StringRef stand_in_for(llvm::StringRef symbol);

}  // namespace sluice::compiler
