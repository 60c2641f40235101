#pragma once

#include <cstdint>
#include <span>

#include "backends/tbb/host_launch.hpp"

/// Chooses among the forms in which a kernel can run on the TBB device.
namespace sluice {

/// The size of the kernel's sub-groups on that device.
std::uint32_t sub_group_size_on_tbb(const sycl::detail::kernel_type& kernel);

/// Runs the whole launch, from inside the arena, with the best variant for its shape and for the processor.
void run_on_tbb(const sycl::detail::kernel_type& kernel, std::span<const std::byte> closure,
                const sycl::detail::launch_shape& shape, std::span<const backend::LocalSlot> guarded_slots);

}  // namespace sluice
