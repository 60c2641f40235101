#pragma once

namespace sycl::detail {

/// As a default argument, `source_location::current()` is the caller's place in the user's source.
struct source_location {
  const char* file = nullptr;
  unsigned line = 0;

  static constexpr source_location current(const char* file = __builtin_FILE(),
                                           unsigned line = __builtin_LINE()) {
    return {file, line};
  }
};

}  // namespace sycl::detail
