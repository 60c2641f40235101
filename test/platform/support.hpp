#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>

#include <sycl/sycl.hpp>

/// Matches a callable that throws a sycl::exception with this code, whose message contains `words`.
inline auto refuses(sycl::errc code, const std::string& words = "") {
  return testing::Throws<sycl::exception>(
      testing::AllOf(testing::Property(&sycl::exception::code, sycl::make_error_code(code)),
                     testing::Property(&sycl::exception::what, testing::HasSubstr(words))));
}

inline std::optional<sycl::device> first_device_of(sycl::backend backend) {
  for (const sycl::device& device : sycl::device::get_devices()) {
    if (device.get_backend() == backend) return device;
  }
  return std::nullopt;
}

/// For tests that need a device of another platform than the TBB device's.
class WithOpenCl : public testing::Test {
 protected:
  void SetUp() override {
    const auto found = first_device_of(sycl::backend::opencl);
    if (!found) GTEST_SKIP() << "there is no OpenCL device";
    opencl = *found;
  }

  sycl::device opencl;
};
