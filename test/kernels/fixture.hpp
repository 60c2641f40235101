#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include <sycl/sycl.hpp>

/// Runs on the device that ONEAPI_DEVICE_SELECTOR leaves.
class Kernels : public testing::Test {
 protected:
  void SetUp() override {
    if (sycl::device::get_devices().empty()) GTEST_SKIP() << "ONEAPI_DEVICE_SELECTOR matches no device here";
    queue_.emplace(sycl::property::queue::in_order());
  }

  void TearDown() override {
    if (queue_) queue_->wait_and_throw();
    for (void* allocation : allocations_) sycl::free(allocation, queue());
  }

  sycl::queue& queue() { return queue_.value(); }

  template <typename T>
  T* upload(const std::vector<T>& values) {
    T* data = sycl::malloc_device<T>(values.size(), queue());
    allocations_.push_back(data);
    queue().memcpy(data, values.data(), values.size() * sizeof(T)).wait();
    return data;
  }

  template <typename T>
  T* filled(std::size_t count, T value = T()) {
    return upload(std::vector<T>(count, value));
  }

  template <typename T>
  std::vector<T> download(const T* data, std::size_t count) {
    std::vector<T> values(count);
    queue().memcpy(values.data(), data, count * sizeof(T)).wait();
    return values;
  }

  template <typename T>
  T fetch(const T* data) {
    return download(data, 1)[0];
  }

  /// How many of the elements differ from `expected(index)`.
  template <typename T, typename Expected>
  std::size_t mismatches(const T* data, std::size_t count, Expected expected) {
    const std::vector<T> values = download(data, count);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < count; ++i) wrong += values[i] == static_cast<T>(expected(i)) ? 0 : 1;
    return wrong;
  }

 private:
  std::optional<sycl::queue> queue_;
  std::vector<void*> allocations_;
};

/// For checks inside a kernel: counts the conditions, and keeps the line of one that fails.
#define KERNEL_CHECK(report, ...) record_check(report, __LINE__, (__VA_ARGS__))

struct Report {
  int checks = 0;
  int failed_line = 0;
};

inline void record_check(Report* report, int line, bool holds) {
  using counter = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;
  ++counter(report->checks);
  if (!holds) counter(report->failed_line).store(line);
}

inline testing::AssertionResult passed(const Report& report) {
  if (report.checks == 0) return testing::AssertionFailure() << "no check ran";
  if (report.failed_line != 0)
    return testing::AssertionFailure() << "the check on line " << report.failed_line << " failed";
  return testing::AssertionSuccess();
}
