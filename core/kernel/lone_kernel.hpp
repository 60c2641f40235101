#pragma once

#include <string_view>

#include <sycl/detail/device_code.hpp>

namespace sluice {

/// A ready image of PTX or SPIR-V, without its other kernels. No kernel of sluice-c++'s calls another.
sycl::detail::code_image image_of_only(std::string_view kernel, const sycl::detail::code_image& image);

}  // namespace sluice
