#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "test/kernels/fixture.hpp"

/// Compares what a function gives in a kernel with what it gives on the host.
class Agreement : public Kernels {
 protected:
  using u64 = std::uint64_t;

  /// `function` gets small numbers of both signs, then random words. The tolerance is relative.
  template <typename Function>
  testing::AssertionResult agrees(Function function, double tolerance = 0) {
    std::vector<u64> words(256);
    u64 state = 1;
    for (u64 i = 0; i < words.size(); ++i) {
      state = state * 6364136223846793005 + 1442695040888963407;
      words[i] = i < 128 ? i - 8 : state ^ (state >> 29);
    }
    const u64* input = upload(words);
    auto* output = filled<decltype(function(0))>(words.size());
    queue().parallel_for(words.size(), [=](sycl::id<1> i) { output[i] = function(input[i]); });
    const auto results = download(output, words.size());
    for (std::size_t i = 0; i < words.size(); ++i) {
      const auto expected = function(words[i]);
      if (!is_close(results[i], expected, tolerance)) {
        return testing::AssertionFailure()
               << "for " << words[i] << " the kernel gives " << results[i] << ", and the host " << expected;
      }
    }
    return testing::AssertionSuccess();
  }

  template <typename T>
  static bool is_close(T result, T expected, double tolerance) {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(expected)) return std::isnan(result);
      if (std::isfinite(expected)) return std::fabs(result - expected) <= tolerance * std::fabs(expected);
    }
    return result == expected;
  }
};
