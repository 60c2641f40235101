#pragma once

#include <string>
#include <vector>

namespace sluice::tool {

/// Aligned text. A heading that starts with > is that of a column of figures, which go to the right.
class Table {
 public:
  using Row = std::vector<std::string>;

  explicit Table(Row headings) : headings_(std::move(headings)) {}

  void add(Row row);
  bool empty() const { return rows_.empty(); }
  /// Rows beyond `most_rows` are only counted.
  std::string text(std::size_t most_rows) const;

 private:
  Row headings_;
  std::vector<Row> rows_;
};

/// Broken into lines at spaces, the first after `lead` and the others indented as far.
std::string paragraph(std::string_view lead, std::string_view text);

}  // namespace sluice::tool
