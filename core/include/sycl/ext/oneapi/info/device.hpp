#pragma once

#include <sycl/device.hpp>
#include <sycl/id.hpp>

namespace sycl::ext::oneapi::info::device {

/// Multiprocessors, Xe cores or CPU threads; max_compute_units counts an Intel GPU's execution units.
SLUICE_INFO_DESCRIPTOR(sycl::device, num_compute_units, std::size_t);

}  // namespace sycl::ext::oneapi::info::device

namespace sycl::ext::oneapi::experimental::info::device {

template <int Dimensions>
SLUICE_INFO_DESCRIPTOR(sycl::device, max_work_groups, id<Dimensions>);
SLUICE_INFO_DESCRIPTOR(sycl::device, max_global_work_groups, std::size_t);

}  // namespace sycl::ext::oneapi::experimental::info::device
