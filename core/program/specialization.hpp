#pragma once

#include <vector>

#include <sycl/detail/bundle_binding.hpp>

namespace sycl::detail {

class specialization_values {
 public:
  /// Replaces an earlier value of the same constant.
  void set(specialization constant);
  const std::vector<specialization>& all() const { return constants_; }

 private:
  std::vector<specialization> constants_;
};

/// Whether any kernel of the program reads the constant.
bool specialization_is_read_anywhere(const void* id);

}  // namespace sycl::detail
