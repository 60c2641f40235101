#pragma once

#include <sycl/device.hpp>
#include <sycl/feature_macros.hpp>

/// sycl_khr_max_work_group_queries: how many work-groups an nd_range may have.
namespace sycl::khr::info::device {

template <int Dimensions = 3>
SLUICE_INFO_DESCRIPTOR(sycl::device, max_work_group_range, sycl::range<Dimensions>);
SLUICE_INFO_DESCRIPTOR(sycl::device, max_work_group_range_size, std::size_t);

}  // namespace sycl::khr::info::device
