#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::trace {

/// The items of a variable's list, without the spaces around them and without empty ones.
inline std::vector<std::string> split_list(std::string_view list, std::string_view separators) {
  constexpr std::string_view spaces = " \t\r\n";
  std::vector<std::string> items;
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find_first_of(separators));
    list.remove_prefix(std::min(item.size() + 1, list.size()));
    const std::size_t first = item.find_first_not_of(spaces);
    if (first == std::string_view::npos) continue;
    items.emplace_back(item.substr(first, item.find_last_not_of(spaces) + 1 - first));
  }
  return items;
}

}  // namespace sluice::trace
