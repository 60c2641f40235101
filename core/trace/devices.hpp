#pragma once

#include <sycl/ext/sluice/subscriber.h>

#include "backends/backend.hpp"

namespace sluice::trace {

/// How dumps and subscribers see a device; null for null. Lasts as long as the process, and takes no lock
/// once the device is known.
const sluice_device* describe(const backend::Device* device);

}  // namespace sluice::trace
