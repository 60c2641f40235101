#include "core/checker/history.hpp"

#include <algorithm>

#include "support/assert.hpp"

namespace sluice::check {

History& History::instance() {
  static auto& history = *new History;
  return history;
}

History::History() {
  for (std::size_t lane = 0; lane != stamp_lanes; ++lane)
    lanes_[lane].next = (Stamp{lane} << stamp_bits_in_lane) + ancient_stamp + 1;
}

// A lane that is half used is given up, which leaves the last kernel on it half a day's worth of stamps.
bool History::is_free(const Lane& lane) {
  return !lane.is_taken && (lane.next >> (stamp_bits_in_lane - 1) & 1) == 0;
}

Task& History::begin_task(Lane& lane, std::shared_ptr<const CommandName> command) {
  if (tasks_.size() == remembered_tasks) {
    lanes_[tasks_.front().stamps.begin >> stamp_bits_in_lane].tasks.pop_front();
    tasks_.pop_front();
    ++oldest_;
  }
  lane.tasks.emplace_back(lane.next, tasks_begun());
  return tasks_.emplace_back(
      Task{tasks_begun(), {lane.next, lane.next + 1}, lanes_[0].next, std::move(command)});
}

const Task& History::begin_brief(std::shared_ptr<const CommandName> command) {
  Lane& lane = *std::find_if(lanes_.begin(), lanes_.end() - 1, is_free);
  const Task& task = begin_task(lane, std::move(command));
  ++lane.next;
  return task;
}

bool History::can_begin_kernel() const {
  const auto is_taken = [](const Lane& lane) { return lane.is_taken; };
  const bool has_free_lane = std::any_of(lanes_.begin(), lanes_.end() - 1, is_free);
  SLUICE_ASSERT(has_free_lane || std::ranges::any_of(lanes_, is_taken));
  return has_free_lane;
}

Task& History::begin_kernel(std::shared_ptr<const CommandName> command) {
  Lane& lane = *std::ranges::find_if(lanes_, is_free);
  lane.is_taken = true;
  return begin_task(lane, std::move(command));
}

void History::end_kernel(TaskNumber kernel, Stamp end) {
  Lane& lane = lanes_[end >> stamp_bits_in_lane];
  SLUICE_ASSERT(lane.is_taken && end > lane.next);
  lane.is_taken = false;
  lane.next = end;
  if (kernel >= oldest_) tasks_[kernel - oldest_].stamps.end = end;
}

const Task* History::find(Stamp stamp) const {
  const auto& tasks = lanes_[stamp >> stamp_bits_in_lane].tasks;
  const auto later = std::ranges::upper_bound(tasks, stamp, {}, &std::pair<Stamp, TaskNumber>::first);
  return later == tasks.begin() ? nullptr : &tasks_[later[-1].second - oldest_];
}

Stamp History::horizon_of(const Clock& clock) const {
  const TaskNumber missing = std::max(clock.first_missing(), oldest_);
  return missing < tasks_begun() ? tasks_[missing - oldest_].floor : lanes_[0].next;
}

}  // namespace sluice::check
