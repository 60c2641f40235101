#include "tools/compiler/support/options.hpp"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

namespace sluice::compiler {

bool matches(std::string_view word, std::string_view patterns) {
  while (!patterns.empty()) {
    const std::string_view pattern = patterns.substr(0, patterns.find(' '));
    if (pattern.ends_with('*') ? word.starts_with(pattern.substr(0, pattern.size() - 1)) : word == pattern)
      return true;
    patterns.remove_prefix(std::min(patterns.size(), pattern.size() + 1));
  }
  return false;
}

bool Options::has(std::string_view patterns) const { return !only(patterns).each.empty(); }

Options Options::only(std::string_view patterns) const {
  Options kept = *this;
  std::erase_if(kept.each, [&](const Arguments& option) { return !matches(option[0], patterns); });
  return kept;
}

Options Options::without(std::string_view patterns) const {
  Options kept = *this;
  std::erase_if(kept.each, [&](const Arguments& option) { return matches(option[0], patterns); });
  return kept;
}

Arguments Options::words() const {
  Arguments all;
  for (const Arguments& option : each) all.insert(all.end(), option.begin(), option.end());
  return all;
}

std::string Options::last(std::string_view patterns) const {
  const Options found = only(patterns);
  return found.each.empty() ? "" : found.each.back().front();
}

bool is_debugged(const Options& options) {
  const std::string level = options.last("-g -g0 -g1 -g2 -g3 -ggdb* -glldb -gdwarf -gdwarf-* -gline-* -gmlt");
  return !level.empty() && !matches(level, "-g0 -ggdb0");
}

bool asks_for_remarks(const Options& options) {
  const std::string given = options.last("-Rpass=*");
  return !given.empty() && llvm::Regex(given.substr(given.find('=') + 1)).match("sluice");
}

}  // namespace sluice::compiler
