#include "usm_advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "words.hpp"

namespace sluice::tool {
namespace {

/// Beside a longer kernel, the round trip of a wait matters little.
constexpr Time small_kernel = 100'000;
constexpr std::size_t waits_that_are_many = 100;
constexpr std::size_t trips_that_are_many = 3;
/// Smaller copies are staged as fast as they would be sent, and a single one does not repay pinning.
constexpr std::uint64_t large_copy_bytes = 256 << 10;
constexpr std::size_t copies_that_are_many = 3;

struct Total {
  void add(const Command& command) {
    ++count;
    bytes += command.bytes;
    time += command.duration();
  }
  std::string copies_text() const {
    return fmt::format("{} ({}, {})", count_text(count, "copy", "copies"), bytes_text(bytes),
                       duration_text(time));
  }

  std::size_t count = 0;
  std::uint64_t bytes = 0;
  Time time = 0;
};

bool crosses_to_or_from_host(const Command& command) {
  return command.kind == Kind::copy && command.state == State::complete &&
         command.from.empty() != command.to.empty();
}

/// A thread that submits one small kernel, waits for it, and goes on to submit the next.
void advise_on_waits(const Trace& trace, std::vector<Advice>& advice) {
  struct Waits {
    Total kernels;
    Time lost = 0;
  };
  std::map<Site, Waits> by_line;
  for (const Process& process : trace.processes) {
    std::map<std::uint32_t, std::vector<const Command*>> submitted;
    for (const Command& command : process.commands) {
      if (command.memory == 0 || command.is_host_accessor()) submitted[command.thread].push_back(&command);
    }
    std::map<std::uint32_t, Time> last_wait;
    for (const Wait& wait : process.waits) {
      const Time since = std::exchange(last_wait[wait.thread], wait.end);
      if (!wait.finished || (wait.kind != WaitKind::event && wait.kind != WaitKind::queue)) continue;
      const std::vector<const Command*>& own = submitted[wait.thread];
      const auto first = std::ranges::lower_bound(own, since, {}, &Command::submitted);
      const auto next = std::ranges::upper_bound(own, wait.start, {}, &Command::submitted);
      if (next - first != 1 || next == own.end() || (*next)->kind != Kind::kernel) continue;
      const Command& kernel = **first;
      if (kernel.kind != Kind::kernel || kernel.duration() > small_kernel) continue;
      by_line[wait.where].kernels.add(kernel);
      by_line[wait.where].lost += std::max<Time>(0, wait.end - kernel.submitted - kernel.duration());
    }
  }
  for (const auto& [where, waits] : by_line) {
    if (waits.kernels.count < waits_that_are_many) continue;
    advice.push_back(
        {where,
         fmt::format("this line waits after each of {} that take {} on average, which costs {} beyond "
                     "their own time. Order them by an in-order queue or by events, and wait only where "
                     "the host needs a result.",
                     count_text(waits.kernels.count, "small kernel"),
                     duration_text(waits.kernels.time / static_cast<Time>(waits.kernels.count)),
                     duration_text(waits.lost)),
         waits.lost});
  }
}

/// A trip is a copy to the host that a later copy between the same two addresses undoes.
void advise_on_trips(const Trace& trace, std::vector<Advice>& advice) {
  std::map<std::tuple<Site, Site, Text>, Total> by_lines;
  for (const Process& process : trace.processes) {
    std::map<std::pair<std::uint64_t, std::uint64_t>, const Command*> fetched;
    for (const Command& copy : process.commands) {
      if (!crosses_to_or_from_host(copy) || copy.source == 0 || copy.destination == 0) continue;
      if (copy.to.empty()) {
        fetched[{copy.source, copy.destination}] = &copy;
      } else if (const auto back = fetched.extract({copy.destination, copy.source})) {
        Total& total = by_lines[{back.mapped()->where, copy.where, copy.to}];
        total.add(*back.mapped());
        total.add(copy);
      }
    }
  }
  for (const auto& [lines, total] : by_lines) {
    if (total.count < 2 * trips_that_are_many) continue;
    const auto& [back, out, device] = lines;
    advice.push_back(
        {back,
         fmt::format("USM bounces between host and {}: {}. This line copies it to the host and {} copies "
                     "it back. Keep it on the device, or copy only what the host needs or changes.",
                     device.str(), total.copies_text(), site_text(out)),
         total.time});
  }
}

void advise_on_pageable_copies(const Trace& trace, std::vector<Advice>& advice) {
  std::map<std::pair<Site, Text>, Total> by_line;
  for (const Process& process : trace.processes) {
    for (const Command& copy : process.commands) {
      if (crosses_to_or_from_host(copy) && copy.pageable && copy.bytes >= large_copy_bytes)
        by_line[{copy.where, copy.device}].add(copy);
    }
  }
  for (const auto& [key, total] : by_line) {
    if (total.count < copies_that_are_many) continue;
    const auto& [where, device] = key;
    const bool is_on_host = device.str().starts_with("tbb:");
    advice.push_back(
        {where,
         fmt::format("the host's side of {} is pageable memory, which {}a GPU's driver has to stage. From "
                     "sycl::malloc_host it is sent directly, and can overlap kernels.",
                     total.copies_text(), is_on_host ? "costs nothing here, but which " : ""),
         is_on_host ? 0 : total.time});
  }
}

}  // namespace

std::vector<Advice> advise_on_usm(const Trace& trace) {
  std::vector<Advice> advice;
  advise_on_waits(trace, advice);
  advise_on_trips(trace, advice);
  advise_on_pageable_copies(trace, advice);
  return advice;
}

}  // namespace sluice::tool
