#include "core/kernel/failure.hpp"

#include <fmt/core.h>

#include <sycl/detail/host_code.hpp>

#include "core/runtime/errors.hpp"

void sluice::fail_kernel(std::string_view message) {
  fmt::print(stderr, "{}\n", message);
  sycl::detail::fail(sycl::errc::kernel, "{}", message);
}

void sycl::detail::fail_work_item(const char* message) { sluice::fail_kernel(message); }
