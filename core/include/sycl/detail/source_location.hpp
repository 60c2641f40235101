#pragma once

namespace sycl::detail {

/// As a default argument, `source_location::current()` is the caller's place in the user's source.
struct source_location {
  const char* file;
  unsigned line;

  // No default constructor, so that a user's `{}` is never taken for a location.
  constexpr source_location(const char* in_file, unsigned at_line) : file(in_file), line(at_line) {}

  static constexpr source_location current(const char* file = __builtin_FILE(),
                                           unsigned line = __builtin_LINE()) {
    return {file, line};
  }
};

}  // namespace sycl::detail
