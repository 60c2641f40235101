#include "table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "words.hpp"

namespace sluice::tool {
namespace {

constexpr std::size_t page_width = 100;
/// A longer cell pushes the rest of its own row aside, and no other.
constexpr std::size_t widest_column = 48;

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0) != 0x80; }));
}

}  // namespace

void Table::add(Row row) {
  for (std::string& cell : row) cell = printable(cell);
  rows_.push_back(std::move(row));
}

std::string Table::text(std::size_t most_rows) const {
  const std::size_t shown = std::min(most_rows, rows_.size());
  std::vector<Row> rows{headings_};
  for (std::string& heading : rows.front()) heading.erase(0, heading.starts_with('>') ? 1 : 0);
  rows.insert(rows.end(), rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(shown));

  std::vector<std::size_t> widths(headings_.size());
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::size_t width = width_of(row[column]);
      if (width <= widest_column) widths[column] = std::max(widths[column], width);
    }
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - std::min(widths[column], width_of(row[column])), ' ');
      text += "  " + (headings_[column].starts_with('>') ? padding + row[column] : row[column] + padding);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  if (shown < rows_.size()) text += fmt::format("  and {} more (--top shows them)\n", rows_.size() - shown);
  return text;
}

std::string paragraph(std::string_view lead, std::string_view text) {
  const std::size_t room = page_width - lead.size();
  std::string rest = printable(text);
  std::string result(lead);
  while (rest.size() > room) {
    std::size_t space = rest.rfind(' ', room);
    if (space == std::string::npos) space = rest.find(' ');
    if (space == std::string::npos) break;
    result += rest.substr(0, space) + '\n' + std::string(lead.size(), ' ');
    rest.erase(0, space + 1);
  }
  return result + rest + '\n';
}

}  // namespace sluice::tool
