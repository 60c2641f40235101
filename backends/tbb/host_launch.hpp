#pragma once

#include <cstdint>
#include <span>

#include <sycl/detail/kernel_launch.hpp>
#include <sycl/detail/source_location.hpp>

#include "backends/tbb/kernel_watcher.hpp"

namespace sluice::backend {

/// A local accessor's part of the local memory.
struct LocalSlot {
  /// As the accessor finds it: an alignment that the local memory itself lacks moves it up.
  const std::byte* begin_in(const std::byte* local_memory) const {
    return local_memory + offset + -reinterpret_cast<std::uintptr_t>(local_memory) % alignment;
  }

  std::size_t offset;
  std::size_t bytes;
  std::size_t alignment;
  sycl::detail::source_location where;
};

/// What `kernel_type::run_on_host` must be given as its shape, which comes back in the job that it makes.
struct HostLaunch : sycl::detail::launch_shape {
  bool is_vector_code() const { return code != nullptr && code->traits.vector_bits != 0; }

  /// Null for the code of the host pass.
  const sycl::detail::host_code* code = nullptr;
  std::uint32_t sub_group_size = 1;
  std::span<const std::byte> closure = {};
  /// In order. Empty, unless the rest of the local memory is red zones for a sanitizer.
  std::span<const LocalSlot> guarded_slots = {};
  KernelWatcher* watcher = nullptr;
};

}  // namespace sluice::backend
