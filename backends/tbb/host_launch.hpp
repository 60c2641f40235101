#pragma once

#include <cstdint>

#include <sycl/detail/kernel_launch.hpp>

namespace sluice::backend {

/// What `kernel_type::run_on_host` must be given as its shape, which comes back in the job that it makes.
struct HostLaunch : sycl::detail::launch_shape {
  bool is_vector_code() const { return code != nullptr && code->traits.vector_bits != 0; }

  /// Null for the code of the host pass.
  const sycl::detail::host_code* code = nullptr;
  std::uint32_t sub_group_size = 1;
};

}  // namespace sluice::backend
