#pragma once

#include <string_view>
#include <vector>

#include "tools/compiler/support/system.hpp"

namespace sluice::compiler {

/// Whether `word` is among the space-separated patterns, of which one that ends in `*` is a prefix.
bool matches(std::string_view word, std::string_view patterns);

/// A compiler's options in their order, each with its value. Patterns are matched against an option's first
/// word.
struct Options {
  bool has(std::string_view patterns) const;
  Options only(std::string_view patterns) const;
  Options without(std::string_view patterns) const;
  Arguments words() const;
  /// The first word of the last that matches; empty if none does.
  std::string last(std::string_view patterns) const;

  std::vector<Arguments> each;
};

/// Whether they ask for debug information, if only for lines.
bool is_debugged(const Options& options);

/// What stands in every pass's options for `-fsanitize=sycl`.
inline constexpr std::string_view checker_macro = "-D__SLUICE_CHECKER__";

/// Whether `-Rpass=` names Sluice, by a regular expression as it names LLVM's passes.
bool asks_for_remarks(const Options& options);

}  // namespace sluice::compiler
