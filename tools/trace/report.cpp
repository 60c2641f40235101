#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "advice.hpp"
#include "busy_time.hpp"
#include "critical_path.hpp"
#include "table.hpp"
#include "unfinished.hpp"
#include "words.hpp"

namespace sluice::tool {
namespace {

/// Totals for the commands that read the same in a table's text columns.
class Totals {
 public:
  struct Entry {
    Table::Row key;
    std::size_t count = 0;
    Time time = 0, longest = 0;
    std::uint64_t bytes = 0;
  };

  void add(Table::Row key, Time time, std::uint64_t bytes = 0) {
    const auto [position, added] = positions_.try_emplace(key, entries_.size());
    if (added) entries_.push_back({std::move(key)});
    Entry& entry = entries_[position->second];
    ++entry.count;
    entry.time += time;
    entry.longest = std::max(entry.longest, time);
    entry.bytes += bytes;
  }

  const std::vector<Entry>& in_order_of_appearance() const { return entries_; }

  template <class Figure>
  std::vector<Entry> largest_first(Figure Entry::* figure) const {
    std::vector<Entry> sorted = entries_;
    std::ranges::stable_sort(sorted, std::greater(), figure);
    return sorted;
  }

 private:
  std::map<Table::Row, std::size_t> positions_;
  std::vector<Entry> entries_;
};

Table::Row joined(Table::Row figures, const Table::Row& key) {
  figures.insert(figures.end(), key.begin(), key.end());
  return figures;
}

Time span_of(const Process& process) { return process.end - process.start; }

std::string where_text(const Site& site) { return site.file.empty() ? "" : site_text(site); }

class Report {
 public:
  Report(const Trace& trace, std::size_t top) : trace_(trace), top_(top) {
    for (const Process& process : trace.processes) paths_.push_back(critical_path(process));
  }

  std::string write() && {
    write_summary();
    write_unfinished();
    write_failures();
    write_kernels();
    write_transfers();
    write_devices();
    write_waits();
    write_critical_path();
    write_advice();
    return std::move(text_);
  }

 private:
  bool several() const { return trace_.processes.size() > 1; }
  std::string prefix_of(const Process& process) const {
    return several() ? process_text(process) + ": " : "";
  }

  void write_table(std::string_view title, const Table& table, std::size_t most_rows) {
    if (!table.empty()) text_ += fmt::format("\n{}\n{}", printable(title), table.text(most_rows));
  }

  template <class Visit>
  void for_each_command(Visit visit) const {
    for (const Process& process : trace_.processes) {
      for (const Command& command : process.commands) visit(process, command);
    }
  }

  void write_summary() {
    Table table({">span", ">commands", ">in kernels", ">critical path", "process", "host"});
    for (std::size_t index = 0; index < trace_.processes.size(); ++index) {
      const Process& process = trace_.processes[index];
      Time in_kernels = 0;
      for (const Command& command : process.commands) {
        if (command.kind == Kind::kernel) in_kernels += command.duration();
      }
      table.add({duration_text(span_of(process)), std::to_string(process.commands.size()),
                 duration_text(in_kernels), duration_text(paths_[index].length), process_text(process),
                 process.host});
    }
    const Process& first = trace_.processes.front();
    if (several()) {
      text_ += fmt::format("{} processes\n{}", trace_.processes.size(), table.text(SIZE_MAX));
    } else {
      text_ += paragraph(
          "", fmt::format("{}: {} in {}", process_text(first), count_text(first.commands.size(), "command"),
                          duration_text(span_of(first))));
    }
    for (const Process& process : trace_.processes) {
      if (!process.ending.empty())
        text_ += paragraph("", prefix_of(process) + "The run " + process.ending + ".");
      if (process.cut_short.empty()) continue;
      text_ += paragraph(
          "", prefix_of(process) + "The trace stops before the run did: " + process.cut_short + ".");
    }
  }

  void write_unfinished() {
    std::string section;
    for (const Process& process : trace_.processes) {
      // Where the recording stopped early, work is unfinished only because its end was not seen.
      if (!process.cut_short.empty()) continue;
      for (const std::string& sentence : explain_unfinished(process, top_)) {
        section += paragraph("  - ", prefix_of(process) + sentence);
      }
    }
    if (!section.empty()) text_ += "\nUnfinished when the trace ends\n" + section;
  }

  void write_failures() {
    Totals totals;
    for_each_command([&](const Process& process, const Command& command) {
      if (command.state != State::failed && command.state != State::skipped) return;
      totals.add(
          {std::string(name_of(command.state)), where_text(command.where), title_text(process, command)}, 0);
    });
    Table table({">count", "outcome", "where", "command"});
    for (const auto& entry : totals.in_order_of_appearance())
      table.add(joined({std::to_string(entry.count)}, entry.key));
    write_table("Commands that did not succeed", table, top_);
  }

  void write_kernels() {
    Totals totals;
    for_each_command([&](const Process& process, const Command& command) {
      if (command.kind != Kind::kernel && command.kind != Kind::host_task) return;
      if (command.state == State::waiting || command.state == State::skipped) return;
      totals.add({command.kind == Kind::kernel ? place_text(command.device) : "host",
                  where_text(command.where), title_text(process, command)},
                 command.duration());
    });
    Table table({">total", ">runs", ">mean", ">longest", "device", "where", "name"});
    for (const auto& entry : totals.largest_first(&Totals::Entry::time)) {
      table.add(
          joined({duration_text(entry.time), std::to_string(entry.count),
                  duration_text(entry.time / static_cast<Time>(entry.count)), duration_text(entry.longest)},
                 entry.key));
    }
    write_table("Time per kernel and host task", table, top_);
  }

  void write_transfers() {
    Totals totals;
    bool maps = false;
    for_each_command([&](const Process& process, const Command& command) {
      if (!command.is_transfer() || command.state != State::complete) return;
      maps |= command.kind != Kind::copy;
      totals.add(
          {std::string(name_of(command.kind)), direction_text(command), buffer_text(process, command.memory)},
          command.duration(), command.bytes);
    });
    Table table({">bytes", ">count", ">time", "by", "direction", "buffer"});
    for (const auto& entry : totals.largest_first(&Totals::Entry::bytes)) {
      table.add(joined({bytes_text(entry.bytes), std::to_string(entry.count), duration_text(entry.time)},
                       entry.key));
    }
    write_table(maps ? "Bytes moved per buffer (a map or an unmap hands them over in place)"
                     : "Bytes moved per buffer",
                table, top_);
  }

  void write_devices() {
    Table table({">idle", ">of run", ">kernels", ">transfers", ">overlap", "device", ""});
    for (const Process& process : trace_.processes) {
      for (const auto& [device, name] : process.device_names) {
        const auto busy_with = [&, device = device](auto counts) {
          return BusyTime(process, device, counts).total();
        };
        const Time busy = busy_with(&Command::occupies_device);
        const Time kernels = busy_with([](const Command& command) { return command.kind == Kind::kernel; });
        const Time transfers = busy_with(
            [](const Command& command) { return command.occupies_device() && command.kind != Kind::kernel; });
        const Time idle = span_of(process) - busy;
        table.add({duration_text(idle), percent_text(idle, span_of(process)), duration_text(kernels),
                   duration_text(transfers), duration_text(kernels + transfers - busy),
                   prefix_of(process) + device.str(), name.str()});
      }
    }
    write_table("Idle time per device", table, SIZE_MAX);
  }

  void write_waits() {
    Totals totals;
    for (const Process& process : trace_.processes) {
      for (const Wait& wait : process.waits) {
        totals.add({std::string(name_of(wait.kind)), where_text(wait.where)}, wait.end - wait.start);
      }
    }
    Table table({">total", ">count", "for", "where"});
    for (const auto& entry : totals.largest_first(&Totals::Entry::time)) {
      table.add(joined({duration_text(entry.time), std::to_string(entry.count)}, entry.key));
    }
    write_table("Time that threads waited", table, top_);
  }

  /// Of several processes, the longest path. Its largest parts are listed in the order in which they first
  /// run.
  void write_critical_path() {
    const auto path = std::ranges::max_element(paths_, {}, &CriticalPath::length);
    const Process& process = trace_.processes[static_cast<std::size_t>(path - paths_.begin())];
    Totals totals;
    for (const Index index : path->commands) {
      const Command& command = process.commands[index];
      totals.add({command.is_transfer() ? direction_text(command) : place_text(command.device),
                  where_text(command.where), title_text(process, command)},
                 command.duration());
    }
    const auto largest = totals.largest_first(&Totals::Entry::time);
    const Time least_shown = largest.size() > top_ ? largest[top_ - 1].time : 0;
    Table table({">time", ">share", ">count", "device", "where", "command"});
    Totals::Entry rest;
    for (const auto& entry : totals.in_order_of_appearance()) {
      if (entry.time >= least_shown) {
        table.add(joined(
            {duration_text(entry.time), percent_text(entry.time, path->length), std::to_string(entry.count)},
            entry.key));
      } else {
        rest.time += entry.time;
        rest.count += entry.count;
      }
    }
    if (rest.count != 0) {
      table.add({duration_text(rest.time), percent_text(rest.time, path->length), std::to_string(rest.count),
                 "", "", "the rest"});
    }
    write_table(fmt::format("Critical path: {}{} in {}, {} of the run", prefix_of(process),
                            duration_text(path->length), count_text(path->commands.size(), "command"),
                            percent_text(path->length, span_of(process))),
                table, SIZE_MAX);
  }

  void write_advice() {
    const std::vector<Advice> advice = advise(trace_);
    const auto guesses = std::ranges::find_if(advice, &Advice::is_a_guess);
    if (advice.empty())
      text_ += "\nNo advice: no needless transfer or wait, bouncing data or stalled device was seen.\n";
    write_advice("Advice", {advice.begin(), guesses});
    write_advice("Advice, if these accessors ask for more than they use", {guesses, advice.end()});
  }

  void write_advice(std::string_view title, std::span<const Advice> advice) {
    if (advice.empty()) return;
    text_ += fmt::format("\n{}\n", title);
    for (const Advice& one : advice.first(std::min(top_, advice.size()))) {
      text_ += paragraph("  - ", site_text(one.where) + ": " + one.text);
    }
    if (advice.size() > top_)
      text_ += fmt::format("  and {} more (--top shows them)\n", advice.size() - top_);
  }

  const Trace& trace_;
  const std::size_t top_;
  std::vector<CriticalPath> paths_;
  std::string text_;
};

}  // namespace

std::string report(const Trace& trace, std::size_t top) {
  if (trace.processes.empty()) return "The trace is empty: no process used Sluice.\n";
  return Report(trace, top).write();
}

}  // namespace sluice::tool
