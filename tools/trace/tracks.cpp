#include "tracks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <queue>

#include "words.hpp"

namespace sluice::tool {
namespace {

/// In the order of the rows.
enum class Role { kernels, transfers, builds, host_tasks, host_accessors, waits, bookkeeping, never_started };

struct Group {
  /// Puts the devices' work above the rest, and keeps each device's rows together.
  int section;
  Text device;
  Role role;
  std::uint32_t thread = 0;
  friend auto operator<=>(const Group&, const Group&) = default;
};

struct Span {
  Time start, end;
  std::uint32_t* track;
};

Group group_of(const Command& command) {
  if (command.state == State::waiting) return {1, {}, Role::never_started};
  if (command.kind == Kind::kernel) return {0, command.device, Role::kernels};
  if (command.is_transfer() || command.kind == Kind::fill) return {0, command.device, Role::transfers};
  if (command.kind == Kind::host_task) return {1, {}, Role::host_tasks};
  return {1, {}, command.is_host_accessor() ? Role::host_accessors : Role::bookkeeping};
}

std::string name_of(const Group& group) {
  switch (group.role) {
    case Role::kernels: return place_text(group.device) + " kernels";
    case Role::transfers: return place_text(group.device) + " transfers";
    case Role::builds: return place_text(group.device) + " builds";
    case Role::host_tasks: return "host tasks";
    case Role::host_accessors: return "host accessors";
    case Role::waits: return fmt::format("thread {} waits", group.thread);
    case Role::bookkeeping: return "allocations, other";
    case Role::never_started: break;
  }
  return "never started";
}

template <class T>
using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

/// Gives each span the first free row from `first` on. Returns how many rows that took.
std::uint32_t pack(std::vector<Span>& spans, std::uint32_t first) {
  std::ranges::stable_sort(spans, {}, &Span::start);
  MinHeap<std::pair<Time, std::uint32_t>> busy;
  MinHeap<std::uint32_t> free;
  std::uint32_t rows = 0;
  for (const Span& span : spans) {
    for (; !busy.empty() && busy.top().first <= span.start; busy.pop()) free.push(busy.top().second);
    if (free.empty()) free.push(first + rows++);
    *span.track = free.top();
    free.pop();
    busy.emplace(span.end, *span.track);
  }
  return rows;
}

}  // namespace

Tracks lay_out(const Process& process) {
  Tracks tracks;
  tracks.of_command.resize(process.commands.size());
  tracks.of_wait.resize(process.waits.size());
  tracks.of_build.resize(process.builds.size());

  std::map<Group, std::vector<Span>> groups;
  for (std::size_t index = 0; index < process.commands.size(); ++index) {
    const Command& command = process.commands[index];
    groups[group_of(command)].push_back({command.start, command.end, &tracks.of_command[index]});
  }
  for (std::size_t index = 0; index < process.waits.size(); ++index) {
    const Wait& wait = process.waits[index];
    groups[{1, {}, Role::waits, wait.thread}].push_back({wait.start, wait.end, &tracks.of_wait[index]});
  }
  for (std::size_t index = 0; index < process.builds.size(); ++index) {
    const Build& build = process.builds[index];
    groups[{0, build.device, Role::builds}].push_back({build.start, build.end, &tracks.of_build[index]});
  }
  for (auto& [group, spans] : groups) {
    const std::uint32_t rows = pack(spans, static_cast<std::uint32_t>(tracks.names.size()));
    tracks.names.push_back(name_of(group));
    for (std::uint32_t row = 2; row <= rows; ++row)
      tracks.names.push_back(fmt::format("{} {}", name_of(group), row));
  }
  return tracks;
}

}  // namespace sluice::tool
