#pragma once

#include <cstddef>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace sluice::test {

/// The elements of a vec, swizzle or marray, for comparing and printing.
template <typename Array>
std::vector<double> elements(const Array& array) {
  std::vector<double> values(Array::size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(array[static_cast<int>(i)]);
  return values;
}

}  // namespace sluice::test

#define EXPECT_ELEMENTS(array, ...) \
  EXPECT_EQ(::sluice::test::elements(array), (std::vector<double>{__VA_ARGS__}))
