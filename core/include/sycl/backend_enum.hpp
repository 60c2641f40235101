#pragma once

#include <iosfwd>

namespace sycl {

enum class backend {
  opencl,
  ext_oneapi_level_zero,
  ext_oneapi_cuda,
  ext_sluice_tbb,
  /// No device is of this backend. Programs compare a device's with it.
  ext_oneapi_hip,
  cuda = ext_oneapi_cuda
};

/// Prints the enumerator's name.
std::ostream& operator<<(std::ostream& out, backend value);

}  // namespace sycl
