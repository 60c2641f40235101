#pragma once

#include <llvm/IR/Function.h>

#include <cstdint>

namespace sluice::compiler::vectorizer {

/// Memory that grows by one object after another.
struct Record {
  /// Returns the object's offset.
  std::uint64_t add(std::uint64_t object_bytes, llvm::Align object_alignment);
  std::uint64_t padded_bytes() const { return llvm::alignTo(bytes, alignment); }

  std::uint64_t bytes = 0;
  llvm::Align alignment;
};

/// A region is the code from a function's start, or from a barrier, to the next barriers. Region 0 is the
/// start.
struct Regions {
  unsigned count = 1;
  /// Whether all vectors of a work-group are known to go through the same regions. It is not so where some
  /// may return early.
  bool are_in_step = true;
  /// What each vector keeps from region to region.
  Record frame;
  /// What is the same for all vectors, and so is kept once. Empty unless they are in step.
  Record shared;
};

/// Makes a work-item function run only the region that its parameter `region` names, and return the next
/// one, or 0 at its end. It keeps its own values in `frame`. It reads shared values from `shared_before` and
/// writes them to `shared_after`, which the caller copies there once all vectors have run the region.
Regions split_at_barriers(llvm::Function& work_item);

}  // namespace sluice::compiler::vectorizer
