#include "advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "busy_time.hpp"
#include "usm_advice.hpp"
#include "words.hpp"

namespace sluice::tool {
namespace {

/// Fewer trips than this are the usual way in and out.
constexpr std::size_t trips_that_are_bouncing = 3;
/// A stall counts from this share of the run, in percent.
constexpr Time stall_percent = 1;

struct Tally {
  std::size_t count = 0;
  std::uint64_t bytes = 0;
  Time time = 0;
  std::set<std::string> buffers;

  void add(const Process& process, const Command& command) {
    ++count;
    bytes += command.bytes;
    time += command.duration();
    buffers.insert(buffer_text(process, command.memory));
  }
  std::string buffers_text() const {
    if (buffers.size() == 1) return *buffers.begin();
    return fmt::format("{} and {}", *buffers.begin(), count_text(buffers.size() - 1, "other buffer"));
  }
  std::string transfers_text() const {
    return fmt::format("{} ({}, {})", count_text(count, "transfer"), bytes_text(bytes), duration_text(time));
  }
};

/// One that the runtime added to bring a buffer where an access needs it.
bool is_implicit_transfer(const Command& command) {
  return command.is_transfer() && command.memory != 0 && command.from != command.to &&
         command.state == State::complete;
}

/// The accessor that a transfer serves; failing that, the submission.
Site cause_of(const Process& process, Index transfer) {
  const Command& moved = process.commands[transfer];
  for (const Index successor : process.successors_of(transfer)) {
    const Command& user = process.commands[successor];
    if (user.where != moved.where) continue;
    for (const Accessor& accessor : process.accessors_of(user)) {
      if (accessor.memory == moved.memory && !accessor.where.file.empty()) return accessor.where;
    }
  }
  return moved.where;
}

/// Follows each buffer from place to place.
class TransferAdviser {
 public:
  void study(const Process& process) {
    std::map<std::uint32_t, Journey> journeys;
    for (Index index = 0; index < process.commands.size(); ++index) {
      const Command& command = process.commands[index];
      if (is_implicit_transfer(command)) note_transfer(process, index, journeys[command.memory]);
      if (command.is_host_accessor()) journeys[command.memory].note_access(command.access, command.where);
      for (const Accessor& accessor : process.accessors_of(command)) {
        journeys[accessor.memory].note_access(accessor.access, accessor.where);
      }
    }
    for (const auto& [memory, journey] : journeys) note_bouncing(process, journey);
  }

  void conclude(std::vector<Advice>& advice) const {
    for (const auto& [where, tally] : overwritten_) {
      advice.push_back(
          {where,
           fmt::format("this accessor only writes {}, yet the old content is brought to it. If it "
                       "writes all of its range, no_init spares {}.",
                       tally.buffers_text(), tally.transfers_text()),
           tally.time});
    }
    for (const auto& [where, tally] : overwritten_in_place_) {
      advice.push_back(
          {where,
           fmt::format("this accessor only writes {}, yet asks for the old content. That is cheap here, "
                       "where memory is shared; on a discrete device no_init might spare copying {}.",
                       tally.buffers_text(), bytes_text(tally.bytes)),
           0, true});
    }
    for (const auto& [sites, tally] : bounced_) {
      advice.push_back(
          {sites.back,
           fmt::format("{} bounces between {} and {}: {}. This line brings it to {} and {} takes it "
                       "away. Keep that work on one side, or access only the range that is needed.",
                       tally.buffers_text(), place_text(sites.home), place_text(sites.away),
                       tally.transfers_text(), place_text(sites.home), site_text(sites.out)),
           tally.time});
    }
    for (const auto& [where, guess] : guesses_) {
      const auto& [read_only, no_init] = guess;
      std::string text = fmt::format("this accessor to {} is read_write.",
                                     (read_only.count != 0 ? read_only : no_init).buffers_text());
      if (read_only.count != 0) {
        text += fmt::format(" If it only reads, read_only spares {}.", read_only.transfers_text());
      }
      if (no_init.count != 0) {
        text +=
            fmt::format(" If it overwrites all it is given, no_init spares {}.", no_init.transfers_text());
      }
      advice.push_back({where, std::move(text), std::max(read_only.time, no_init.time), true});
    }
  }

 private:
  struct Journey {
    std::vector<Index> transfers;
    /// The accesses since the last transfer.
    std::set<Site> read_writers;
    bool surely_written = false;

    void note_access(Access access, const Site& where) {
      if (access == Access::read_write) read_writers.insert(where);
      surely_written |= access == Access::write || access == Access::no_init;
    }
  };
  struct Guess {
    Tally read_only, no_init;
  };
  struct Bounce {
    Site back, out;
    Text home, away;
    friend auto operator<=>(const Bounce&, const Bounce&) = default;
  };

  static bool reverses(const Command& earlier, const Command& later) {
    return earlier.from == later.to && earlier.to == later.from;
  }

  void note_transfer(const Process& process, Index index, Journey& journey) {
    const Command& transfer = process.commands[index];
    // Linked memory changes sides whatever the access mode: only copies can be spared.
    const bool copies = transfer.kind == Kind::copy;
    if (transfer.access == Access::write) {
      (copies ? overwritten_ : overwritten_in_place_)[cause_of(process, index)].add(process, transfer);
    }
    if (copies) {
      if (transfer.access == Access::read_write)
        guesses_[cause_of(process, index)].no_init.add(process, transfer);
      if (!journey.transfers.empty() && reverses(process.commands[journey.transfers.back()], transfer) &&
          !journey.surely_written && journey.read_writers.size() == 1) {
        guesses_[*journey.read_writers.begin()].read_only.add(process, transfer);
      }
    }
    journey.transfers.push_back(index);
    journey.read_writers.clear();
    journey.surely_written = false;
  }

  /// A trip is a transfer to the host, or to the first of two devices, that the next transfer undoes.
  void note_bouncing(const Process& process, const Journey& journey) {
    std::map<Bounce, std::vector<Index>> trips;
    for (std::size_t step = 1; step < journey.transfers.size(); ++step) {
      const Index back = journey.transfers[step - 1], out = journey.transfers[step];
      const Command& returning = process.commands[back];
      if (returning.to > returning.from || !reverses(returning, process.commands[out])) continue;
      auto& legs = trips[{cause_of(process, back), cause_of(process, out), returning.to, returning.from}];
      legs.insert(legs.end(), {back, out});
    }
    std::size_t all_legs = 0;
    for (const auto& [bounce, legs] : trips) all_legs += legs.size();
    if (all_legs < 2 * trips_that_are_bouncing) return;
    for (const auto& [bounce, legs] : trips) {
      for (const Index leg : legs) bounced_[bounce].add(process, process.commands[leg]);
    }
  }

  std::map<Site, Tally> overwritten_, overwritten_in_place_;
  std::map<Site, Guess> guesses_;
  std::map<Bounce, Tally> bounced_;
};

/// Finds the time that devices stood idle while a host accessor held what they needed next.
class StallAdviser {
 public:
  void study(const Process& process) {
    runs_ += process.end - process.start;
    std::map<Text, BusyTime> busy;
    for (const auto& [device, name] : process.device_names) {
      busy.try_emplace(device, process, device, &Command::occupies_device);
    }
    for (Index index = 0; index < process.commands.size(); ++index) {
      const Command& accessor = process.commands[index];
      if (!accessor.is_host_accessor()) continue;
      for (const auto& [device, first_submitted] : devices_behind(process, index)) {
        if (const auto found = busy.find(device); found != busy.end()) {
          note(process, accessor, device, found->second, first_submitted);
        }
      }
    }
  }

  void conclude(std::vector<Advice>& advice) const {
    for (const auto& [key, tally] : stalls_) {
      if (tally.time < runs_ / 100 * stall_percent) continue;
      advice.push_back(
          {key.first,
           fmt::format("this host accessor on {} stalled {} for {} ({}): the device's next command "
                       "needed the buffer. End the accessor's scope sooner, or use a host_task.",
                       tally.buffers_text(), key.second.str(), duration_text(tally.time),
                       count_text(tally.count, "time")),
           tally.time});
    }
  }

 private:
  /// The devices whose commands waited for the accessor, directly or behind allocations and transfers, and
  /// when the first of each was submitted.
  static std::map<Text, Time> devices_behind(const Process& process, Index accessor) {
    std::map<Text, Time> devices;
    std::set<Index> seen;
    for (std::vector<Index> pending{accessor}; !pending.empty();) {
      const Index index = pending.back();
      pending.pop_back();
      for (const Index successor : process.successors_of(index)) {
        const Command& command = process.commands[successor];
        if (command.occupies_device() && !(command.is_transfer() && command.to.empty())) {
          Time& first = devices.try_emplace(command.device, command.submitted).first->second;
          first = std::min(first, command.submitted);
        } else if (command.memory != 0 && !command.is_host_accessor() && seen.insert(successor).second) {
          pending.push_back(successor);
        }
      }
    }
    return devices;
  }

  void note(const Process& process, const Command& accessor, Text device, const BusyTime& busy,
            Time submitted) {
    // Preparing input for a device that has not started, and has been given nothing, stalls nothing.
    const Time from = busy.before(accessor.start) > 0 ? accessor.start : std::max(accessor.start, submitted);
    const Time idle = busy.idle_within(from, accessor.end);
    if (idle == 0) return;
    Tally& tally = stalls_[{accessor.where, device}];
    tally.add(process, accessor);
    tally.time += idle - accessor.duration();
  }

  std::map<std::pair<Site, Text>, Tally> stalls_;
  Time runs_ = 0;
};

}  // namespace

std::vector<Advice> advise(const Trace& trace) {
  TransferAdviser transfers;
  StallAdviser stalls;
  for (const Process& process : trace.processes) {
    transfers.study(process);
    stalls.study(process);
  }
  std::vector<Advice> advice = advise_on_usm(trace);
  transfers.conclude(advice);
  stalls.conclude(advice);
  std::ranges::stable_sort(advice, {},
                           [](const Advice& one) { return std::pair(one.is_a_guess, -one.at_stake); });
  return advice;
}

}  // namespace sluice::tool
