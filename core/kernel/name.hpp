#pragma once

#include <string>

#include <sycl/detail/kernel_launch.hpp>

namespace sluice {

/// The type that names the kernel, as the compiler spells it; for an unnamed kernel, its own type.
std::string kernel_display_name(const sycl::detail::kernel_type& kernel);

}  // namespace sluice
