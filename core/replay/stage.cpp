#include "core/replay/stage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace sycl::detail {

namespace graph = sluice::graph;
using sluice::memory::Requirement;

namespace {

prebuilt_graph::step_order order_of(const std::vector<ordered_step>& steps) {
  prebuilt_graph::step_order order;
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

/// Sorts steps into groups, numbered in an order in which they can run. A host step is a group of its own. A
/// device step joins a group of device steps that waits for the same host steps, if one is in sight.
class grouping {
 public:
  std::size_t size() const { return groups_.size(); }

  std::size_t add_host_step(std::vector<std::size_t> after) {
    return add(without_implied(std::move(after)), true);
  }

  std::size_t add_device_step(std::vector<std::size_t> after) {
    after = without_implied(std::move(after));
    if (after.size() == 1 && !groups_[after.front()].on_host) return after.front();
    const auto [known, is_new] = device_groups_.try_emplace(after, size());
    return is_new ? add(std::move(after), false) : known->second;
  }

 private:
  struct group {
    std::vector<std::size_t> after;
    bool on_host;
  };

  std::size_t add(std::vector<std::size_t> after, bool on_host) {
    groups_.push_back({std::move(after), on_host});
    return size() - 1;
  }

  // Leaves out the groups that add no host step to wait for. The search is bounded: what it misses costs a
  // stage.
  std::vector<std::size_t> without_implied(std::vector<std::size_t> after) const {
    std::erase_if(after,
                  [&](std::size_t each) { return !groups_[each].on_host && groups_[each].after.empty(); });
    std::set<std::size_t> kept(after.begin(), after.end());
    std::size_t budget = 64 + 4 * after.size();
    std::set<std::size_t> implied;
    for (std::size_t next = 0; kept.size() > 1 && next < after.size(); ++next) {
      for (const std::size_t earlier : groups_[after[next]].after) {
        if (budget == 0) break;
        --budget;
        if (implied.insert(earlier).second) after.push_back(earlier);
        kept.erase(earlier);
      }
    }
    return {kept.begin(), kept.end()};
  }

  std::vector<group> groups_;
  std::map<std::vector<std::size_t>, std::size_t> device_groups_;
};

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
    } else if (command_.route() == graph::Route::arena) {
      stage_.on_workers_.run(*command_.graph());
    } else if (stage_.steps_.front().action) {
      stage_.steps_.front().action->run(nullptr);
    }
  }

  // Every step is asked, so that none keeps its failure for the next replay.
  void check_result() override {
    std::exception_ptr first;
    for (const ordered_step& each : stage_.steps_) {
      try {
        if (each.action) each.action->check_result();
      } catch (...) {
        if (!first) first = std::current_exception();
      }
    }
    if (first) std::rethrow_exception(first);
  }

  bool may_block(const sluice::backend::Stream& stream) const override { return stage_.may_block(stream); }

  void describe(graph::Description& description) const override {
    if (const step* only = stage_.steps_.front().action.get(); only && only->on_host()) {
      description.name = only->description().name;
      description.subject = only->description().subject;
      description.facts.device = only->description().facts.device;
      return;
    }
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
  struct draft {
    std::vector<ordered_step> members;
    std::set<std::size_t> after;
  };
  grouping groups;
  // The steps that wait for no host step come first, since any other stage may follow them.
  const auto is_on_host = [](const ordered_step& each) { return each.action && each.action->on_host(); };
  if (std::ranges::any_of(steps, [&](const auto& each) { return each.after.empty() && !is_on_host(each); }))
    groups.add_device_step({});
  std::vector<draft> drafts;
  std::vector<std::size_t> group_of;
  std::vector<std::size_t> position_in_group;
  for (const ordered_step& each : steps) {
    std::vector<std::size_t> after;
    after.reserve(each.after.size());
    for (const std::size_t earlier : each.after) after.push_back(group_of[earlier]);
    const std::size_t group = is_on_host(each) ? groups.add_host_step(after) : groups.add_device_step(after);
    drafts.resize(groups.size());
    draft& own = drafts[group];
    group_of.push_back(group);
    position_in_group.push_back(own.members.size());
    own.members.push_back({each.action, {}});
    for (const std::size_t earlier : each.after) {
      SLUICE_ASSERT(group_of[earlier] <= group);
      if (group_of[earlier] == group) {
        own.members.back().after.push_back(position_in_group[earlier]);
      } else {
        own.after.insert(group_of[earlier]);
      }
    }
  }

  std::vector<std::unique_ptr<stage>> stages;
  stages.reserve(drafts.size());
  for (draft& each : drafts) {
    stages.push_back(
        std::make_unique<stage>(std::move(each.members), std::vector(each.after.begin(), each.after.end())));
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
  } else if (first->command().route() == graph::Route::pool) {
    command->run_on_pool();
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
