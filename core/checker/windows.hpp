#pragma once

#include "core/checker/cursor.hpp"
#include "core/checker/kernel_run.hpp"

/// Decides whether an address may be used at all, and reports it if not. Needs the Lock.
namespace sluice::check {

struct Opening {
  /// Has the access's first byte, and is open to its operation.
  Window window;
  /// A fault has been reported. The window serves only to pass over the same instruction's next ones.
  bool is_faulty = false;
};

Opening open_in_kernel(const Access& access, Mark own, const Strand& command, KernelRun& kernel);
/// For host code, a copy or a fill. Moves the cursor to the strand's stamp if that is needed.
Opening open_on_host(const Access& access, Cursor& cursor, Strand& strand);

}  // namespace sluice::check
