#pragma once

#include <optional>
#include <string>

#include <sycl/detail/kernel_attributes.hpp>
#include <sycl/detail/kernel_launch.hpp>

namespace sycl::detail {
class device_impl;
}

/// What the attributes of a kernel that sluice-c++ compiled mean at run time.
namespace sluice {

/// Null if the kernel has none. They last as long as the process.
const sycl::detail::kernel_attributes* attributes_of(const sycl::detail::kernel_type& kernel,
                                                     const sycl::detail::device_impl& device);
const sycl::detail::kernel_attributes* attributes_on_tbb(const sycl::detail::kernel_type& kernel);

/// Why the device cannot run a kernel that has these attributes, if it cannot.
std::optional<std::string> unmet_attribute(const sycl::detail::kernel_attributes& attributes,
                                           const sycl::detail::device_impl& device);

/// Throws errc::kernel_not_supported if the device does not meet the kernel's attributes, and errc::nd_range
/// if the launch does not. A launch that leaves the size of its work-groups open gets the required one.
void fit_to_attributes(const sycl::detail::kernel_type& kernel, const sycl::detail::device_impl& device,
                       sycl::detail::launch_shape& shape);

/// As they would be written, without the namespace, and with spaces between them.
std::string spelled(const sycl::detail::kernel_attributes& attributes);

}  // namespace sluice
