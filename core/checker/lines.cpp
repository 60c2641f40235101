#include "core/checker/lines.hpp"

#include <map>
#include <string>
#include <vector>

#include "core/checker/lock.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier)
constinit thread_local sluice::check::Site* __sluice_check_caller = &sluice::check::unknown_site;

namespace sluice::check {
namespace {

struct LineTable {
  static LineTable& instance() {
    static auto& table = *new LineTable;
    return table;
  }

  std::map<std::pair<std::string, std::uint32_t>, Line> numbers;
  std::vector<graph::SourceLocation> locations{static_cast<std::size_t>(Line::unknown) + 1};
};

}  // namespace

constinit Site unknown_site{nullptr, 0, static_cast<std::uint16_t>(Line::unknown), 0};

Line line_at(graph::SourceLocation where) {
  if (!where.file || where.line == 0) return Line::unknown;
  const Lock lock;
  LineTable& table = LineTable::instance();
  const auto [entry, is_new] = table.numbers.try_emplace({where.file, where.line}, Line::unknown);
  if (is_new && table.locations.size() <= UINT16_MAX) {
    entry->second = static_cast<Line>(table.locations.size());
    table.locations.push_back({entry->first.first.c_str(), where.line});
  }
  return entry->second;
}

Line line_at(Site& site) {
  const std::atomic_ref id(site.id);
  if (id.load(std::memory_order_relaxed) == 0)
    id.store(static_cast<std::uint16_t>(line_at(graph::SourceLocation{site.file, site.line})));
  return static_cast<Line>(id.load(std::memory_order_relaxed));
}

graph::SourceLocation location_of(Line line) {
  const Lock lock;
  return LineTable::instance().locations.at(static_cast<std::size_t>(line));
}

}  // namespace sluice::check
