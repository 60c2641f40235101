#include "trace.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <unordered_set>

namespace sluice::tool {
namespace {

template <class... Names>
constexpr auto list(Names... names) {
  return std::array{std::string_view(names)...};
}

constexpr auto kinds = list("alloca", "linked alloca", "map", "unmap", "copy", "fill", "kernel", "empty",
                            "host_task", "release");
constexpr auto accesses = list("none", "read", "write", "read_write", "no_init");
constexpr auto causes = list("memory", "event", "queue order");
constexpr auto states = list("complete", "failed", "skipped", "running", "waiting");
constexpr auto wait_kinds = list("event", "queue", "host accessor", "destructor");

/// Where each command's edges would begin if they were sorted by that end.
std::vector<std::size_t> offsets_by(Index Edge::* end, const std::vector<Edge>& edges, std::size_t commands) {
  std::vector<std::size_t> offsets(commands + 1);
  for (const Edge& edge : edges) ++offsets[edge.*end + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

}  // namespace

const std::string Text::nothing;

Text::Text(std::string_view text) {
  static std::unordered_set<std::string> all;
  if (!text.empty()) text_ = &*all.insert(std::string(text)).first;
}

std::span<const std::string_view> names_of(Kind) { return kinds; }
std::span<const std::string_view> names_of(Access) { return accesses; }
std::span<const std::string_view> names_of(Cause) { return causes; }
std::span<const std::string_view> names_of(State) { return states; }
std::span<const std::string_view> names_of(WaitKind) { return wait_kinds; }

void Process::link() {
  std::ranges::stable_sort(commands, {}, &Command::id);
  std::ranges::stable_sort(accessors, {}, &Accessor::command);
  std::ranges::stable_sort(waits, {}, &Wait::start);

  std::vector<Edge> known;
  for (Edge edge : edges) {
    const auto source = find(edge.from), target = find(edge.to);
    if (!source || !target) continue;
    edge.source = *source;
    edge.target = *target;
    known.push_back(edge);
  }
  edges = std::move(known);
  std::ranges::stable_sort(edges, {}, &Edge::target);
  first_edge_ = offsets_by(&Edge::target, edges, commands.size());
  first_successor_ = offsets_by(&Edge::source, edges, commands.size());
  successors_.resize(edges.size());
  std::vector<std::size_t> next = first_successor_;
  for (const Edge& edge : edges) successors_[next[edge.source]++] = edge.target;

  start = std::numeric_limits<Time>::max();
  end = 0;
  const auto cover = [&](Time from, Time to) {
    start = std::min(start, from);
    end = std::max(end, to);
  };
  for (const Command& command : commands) cover(std::min(command.submitted, command.start), command.end);
  for (const Wait& wait : waits) cover(wait.start, wait.end);
  for (const Build& build : builds) cover(build.start, build.end);
  start = std::min(start, end);
}

std::optional<Index> Process::find(std::uint64_t id) const {
  const auto found = std::ranges::lower_bound(commands, id, {}, &Command::id);
  if (found == commands.end() || found->id != id) return std::nullopt;
  return static_cast<Index>(found - commands.begin());
}

std::span<const Edge> Process::edges_into(Index command) const {
  return std::span(edges).subspan(first_edge_[command], first_edge_[command + 1] - first_edge_[command]);
}

std::span<const Index> Process::successors_of(Index command) const {
  const std::size_t first = first_successor_[command];
  return std::span(successors_).subspan(first, first_successor_[command + 1] - first);
}

std::span<const Accessor> Process::accessors_of(const Command& command) const {
  return std::ranges::equal_range(accessors, command.id, {}, &Accessor::command);
}

void Trace::add(Process process) {
  const auto order = [](const Process& p) { return std::pair(p.rank, p.start); };
  const auto place = std::ranges::upper_bound(processes, order(process), {}, order);
  processes.insert(place, std::move(process));
}

Time Trace::origin() const {
  Time earliest = 0;
  for (const Process& process : processes) {
    if (process.start != 0 && (earliest == 0 || process.start < earliest)) earliest = process.start;
  }
  return earliest;
}

}  // namespace sluice::tool
