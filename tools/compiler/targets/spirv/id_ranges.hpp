#pragma once

#include "tools/compiler/passes/ir.hpp"

/// An id that is kept in an `int` or an `unsigned` is cut to 32 bits and widened again, after which a
/// driver's vectorizer no longer sees that neighbours have adjacent indices. With a bound, the optimizer
/// drops both steps.
namespace sluice::compiler {

/// The ids and sizes within a work-group are small in every launch.
void bound_local_ids(llvm::Module& module);

/// Makes the kernels fit only for launches whose global ids are below 2^31.
void bound_global_ids(llvm::Module& module);

/// Whether the kernel cuts a value that comes from its global id.
bool narrows_global_id(llvm::Function& kernel);

}  // namespace sluice::compiler
