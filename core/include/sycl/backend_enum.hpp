#pragma once

#include <iosfwd>

namespace sycl {

enum class backend { opencl, ext_oneapi_level_zero, ext_oneapi_cuda, ext_sluice_tbb, cuda = ext_oneapi_cuda };

/// Prints the enumerator's name.
std::ostream& operator<<(std::ostream& out, backend value);

}  // namespace sycl
