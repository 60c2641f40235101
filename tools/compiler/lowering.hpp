#pragma once

#include "ir.hpp"

/// Rewrites what LLVM's back ends for devices cannot translate, or translate wrongly.
namespace sluice::compiler {

/// Turns math intrinsics that have no instruction into calls of the C library, and the C++ library's
/// functions that only throw into calls of `abort`: device-library.inc has both.
void lower_to_library_calls(const Module& module);

/// For a module of kernels whose calls are all inlined. Throws for an integer that SPIR-V cannot hold.
void lower_for_spirv(const Module& module);

}  // namespace sluice::compiler
