#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instruction.h>

namespace sluice::compiler {

/// Where an instruction comes from, by the functions that were inlined around it.
struct Origin {
  explicit Origin(const llvm::Instruction& instruction);

  /// The innermost line of the user's. Null in a library's function, which has its caller's line.
  const llvm::DILocation* line = nullptr;
  /// Between that line and the instruction lies one of SYCL's functions, or one of std::shared_ptr's.
  bool is_in_sycl = false;
  bool is_in_shared_ptr = false;
};

}  // namespace sluice::compiler
