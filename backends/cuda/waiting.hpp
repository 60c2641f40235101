#pragma once

#include "backends/cuda/driver.hpp"

/// Waits that leave the core to others once they have lasted a few milliseconds. The driver's own either spin
/// for as long as they last, or put an interrupt on every short wait. Both need the context current.
namespace sluice::backend::cuda {

/// Each gives what the driver's synchronizing call would.
CUresult await(CUevent event);
CUresult await(CUstream stream);

}  // namespace sluice::backend::cuda
