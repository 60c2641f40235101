#pragma once

#include "backends/device_info.hpp"

namespace sycl::detail {

/// Whether the program, or a loaded library that uses Sluice, has a use for the backend's devices other than
/// its C++ kernels: it builds kernels from source, or links the backend's own library.
bool program_has_other_use_for(sluice::backend::Kind kind);

}  // namespace sycl::detail
