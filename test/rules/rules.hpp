#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sycl/sycl.hpp>

#include <latch>
#include <vector>

namespace rules {

/// A test that breaks a rule about blocking never opens its gate, and ends at CTest's time limit.
class Fixture : public testing::Test {
 protected:
  void TearDown() override { queue.wait_and_throw(); }

  sycl::queue in_new_context() const {
    return sycl::queue{sycl::context{queue.get_device()}, queue.get_device()};
  }

  static void add(sycl::queue& on, sycl::buffer<int>& buffer, int amount) {
    on.submit([&](sycl::handler& h) {
      sycl::accessor a{buffer, h, sycl::read_write};
      h.parallel_for(buffer.get_range(), [=](sycl::id<1> i) { a[i] += amount; });
    });
  }

  static std::vector<int> contents(sycl::buffer<int>& buffer) {
    const sycl::host_accessor a{buffer, sycl::read_only};
    return {a.begin(), a.end()};
  }

  std::latch gate{1};
  sycl::queue queue;
};

}  // namespace rules
