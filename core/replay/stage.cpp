#include "core/replay/stage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace sycl::detail {

namespace graph = sluice::graph;
using sluice::memory::Requirement;

namespace {

graph::Prebuilt::Order order_of(const std::vector<ordered_step>& steps) {
  graph::Prebuilt::Order order;
  order.reserve(steps.size());
  for (const ordered_step& each : steps) order.push_back(each.after);
  return order;
}

std::vector<Requirement> merged_requirements(const std::vector<ordered_step>& steps) {
  using key = std::array<std::size_t, 9>;
  std::map<key, std::size_t> positions;
  std::vector<Requirement> merged;
  for (const ordered_step& each : steps) {
    if (!each.action) continue;
    for (const Requirement& next : each.action->requirements()) {
      const sluice::memory::Box& box = next.box;
      const auto [known, is_new] = positions.try_emplace(
          {static_cast<std::size_t>(next.record->id()), next.extent.begin, next.extent.end, box.offset,
           box.row_bytes, box.rows, box.row_pitch, box.slices, box.slice_pitch},
          merged.size());
      if (is_new) merged.push_back(next);
      // What the first step discards, the whole stage does.
      graph::AccessMode& mode = merged[known->second].mode;
      if (mode != next.mode && mode != graph::AccessMode::discard) mode = graph::AccessMode::read_write;
    }
  }
  return merged;
}

}  // namespace

class stage::work final : public graph::Work {
 public:
  work(stage& what, const graph::Command& command, const device_impl& device,
       std::shared_ptr<const void> owner)
      : stage_(what), command_(command), device_(device), owner_(std::move(owner)) {}

  void run(sluice::backend::Stream* stream) override {
    if (stream) {
      stage_.run_on_device(*stream);
      launched_ = stage_.recording_.value_or(nullptr);
    } else if (command_.route() == graph::Route::worker) {
      stage_.run_on_workers(*command_.executor());
    } else {
      stage_.steps_.front().action->run(nullptr);
    }
  }

  bool may_block(const sluice::backend::Stream& stream) const override { return stage_.may_block(stream); }

  void describe(graph::Description& description) const override {
    if (command_.kind() != graph::CommandKind::kernel) return;
    description.facts.device = &device_.native();
    description.name = fmt::format("replay of {} commands", stage_.actions_);
  }

 private:
  stage& stage_;
  const graph::Command& command_;
  const device_impl& device_;
  std::shared_ptr<const void> owner_;
  std::shared_ptr<sluice::backend::Recording> launched_;
};

stage::stage(std::vector<ordered_step> steps, std::vector<std::size_t> after)
    : steps_(std::move(steps)),
      after_(std::move(after)),
      requirements_(merged_requirements(steps_)),
      actions_(static_cast<std::size_t>(
          std::ranges::count_if(steps_, [](const auto& each) { return !!each.action; }))),
      on_workers_(order_of(steps_), [this](std::size_t index) {
        if (steps_[index].action) steps_[index].action->run(nullptr);
      }) {
  for (const Requirement& each : requirements_) {
    if (each.site) memory_.push_back({&each.record->allocation_at(each.site), 0});
  }
}

std::vector<std::unique_ptr<stage>> stage::split(const std::vector<ordered_step>& steps) {
  constexpr std::size_t on_device = 0;
  struct key {
    /// The host steps before a step. Along every edge this set stays the same or grows.
    std::set<std::size_t> awaited;
    /// One more than a host step's own index.
    std::size_t host_step;

    bool operator<(const key& other) const {
      return std::forward_as_tuple(awaited.size(), host_step, awaited) <
             std::forward_as_tuple(other.awaited.size(), other.host_step, other.awaited);
    }
  };
  struct draft {
    std::size_t number = 0;
    std::vector<std::size_t> members;
  };
  using drafts = std::map<key, draft>;

  drafts groups;
  std::vector<drafts::iterator> group_of;
  std::vector<std::size_t> position_in_group;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    key own{{}, steps[index].action && steps[index].action->on_host() ? index + 1 : on_device};
    for (const std::size_t earlier : steps[index].after) {
      const key& theirs = group_of[earlier]->first;
      own.awaited.insert(theirs.awaited.begin(), theirs.awaited.end());
      if (theirs.host_step != on_device) own.awaited.insert(earlier);
    }
    group_of.push_back(groups.try_emplace(std::move(own)).first);
    position_in_group.push_back(group_of.back()->second.members.size());
    group_of.back()->second.members.push_back(index);
  }

  std::vector<std::unique_ptr<stage>> stages;
  for (auto& [unused, group] : groups) {
    group.number = stages.size();
    std::vector<ordered_step> members;
    std::set<std::size_t> earlier_stages;
    for (const std::size_t index : group.members) {
      members.push_back({steps[index].action, {}});
      for (const std::size_t earlier : steps[index].after) {
        if (&group_of[earlier]->second == &group) {
          members.back().after.push_back(position_in_group[earlier]);
        } else {
          earlier_stages.insert(group_of[earlier]->second.number);
        }
      }
    }
    stages.push_back(std::make_unique<stage>(std::move(members),
                                             std::vector(earlier_stages.begin(), earlier_stages.end())));
  }
  return stages;
}

graph::CommandRef stage::command_for(queue_impl& queue, graph::SourceLocation where,
                                     std::shared_ptr<const void> owner) {
  const step* first = steps_.front().action.get();
  const bool on_host = first && first->on_host();
  graph::CommandRef command = on_host ? queue.create(first->command().kind(), first->command().where())
                                      : queue.create(graph::CommandKind::kernel, where);
  command->emplace_work<work>(*this, *command, queue.device(), std::move(owner));
  if (!on_host || first->command().route() == graph::Route::device) {
    queue.route(*command, graph::Traffic::native);
  } else if (first->command().route() == graph::Route::own_thread) {
    command->run_on_own_thread();
  }
  return command;
}

bool stage::recording_is_current() const {
  return recording_ && std::ranges::all_of(memory_, [](const recorded_memory& each) {
           return each.allocation->generation == each.generation;
         });
}

// One launch of a recording never blocks. Making the recording may, and so may a long run of single steps.
bool stage::may_block(const sluice::backend::Stream& stream) const {
  if (!recording_is_current()) return true;
  if (*recording_) return false;
  return stream.depth() != SIZE_MAX || std::ranges::any_of(steps_, [&](const ordered_step& each) {
           return each.action && each.action->may_block(stream);
         });
}

void stage::run_on_device(sluice::backend::Stream& stream) {
  const auto enqueue_all = [&](sluice::backend::Stream& on) {
    for (const ordered_step& each : steps_) {
      if (each.action) each.action->run(&on);
    }
  };
  if (!recording_is_current()) {
    for (const ordered_step& each : steps_) {
      if (each.action) each.action->prepare_for_recording(stream);
    }
    recording_ = stream.context().record(stream.device(), enqueue_all);
    for (recorded_memory& each : memory_) each.generation = each.allocation->generation;
  }
  *recording_ ? stream.replay(**recording_) : enqueue_all(stream);
}

}  // namespace sycl::detail
