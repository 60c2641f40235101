#pragma once

#include <cstdio>
#include <type_traits>

#include <sycl/detail/type_traits.hpp>

namespace sycl::ext::oneapi::experimental {

/// As C's, which kernels may call too. On OpenCL and Level Zero, strings must be literals.
template <typename... Arguments>
int printf(const char* format, Arguments... arguments) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-security"
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
  return std::printf(
      format,
      static_cast<std::conditional_t<std::is_same_v<Arguments, half>, float, Arguments>>(arguments)...);
#pragma GCC diagnostic pop
}

}  // namespace sycl::ext::oneapi::experimental
