#pragma once

#include <sycl/ext/sluice/subscriber.h>

namespace sluice::journal {

/// Prints an event of the debug stream on standard error. A call gets a line when it begins, so that one
/// which never returns is seen, and a line with its result when it ends. `rank` is -1 outside MPI.
void print_call(const sluice_event& event, int rank);

}  // namespace sluice::journal
