#pragma once

#include <llvm/IR/Function.h>

#include <cstdint>

namespace sluice::compiler::vectorizer {

/// What the variables of one work-item take that could not become registers.
std::uint64_t private_bytes(llvm::Function& work_item);

/// Gives each of `lanes` work-items its own part of every variable, which it finds by its lane. Where all the
/// accesses to a variable are in sight, the lanes' elements are interleaved, so that equal indices make one
/// vector. Otherwise the lanes' copies follow each other.
void spread_private_memory(llvm::Function& work_item, unsigned lanes);

}  // namespace sluice::compiler::vectorizer
