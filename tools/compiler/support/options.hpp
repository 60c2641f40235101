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

  std::vector<Arguments> each;
};

}  // namespace sluice::compiler
