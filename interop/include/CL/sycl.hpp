#pragma once

// SYCL 1.2.1's header and namespace.

#include <sycl/sycl.hpp>

namespace cl {
// An alias, so that `sycl` still means one namespace after `using namespace cl;`.
namespace sycl = ::sycl;
}  // namespace cl
