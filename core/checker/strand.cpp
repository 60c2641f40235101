#include "core/checker/strand.hpp"

#include <unordered_set>

#include "core/checker/lock.hpp"

namespace sluice::check {

Range Claim::run_around(Address address) const {
  const Range bounds{base + box.bounds().begin, base + box.bounds().end};
  if (!holds(bounds, address)) return {};
  if (box.bytes() == bounds.size()) return bounds;
  const std::size_t in_slice =
      box.slices == 1 ? address - bounds.begin : (address - bounds.begin) % box.slice_pitch;
  const std::size_t in_row = box.rows == 1 ? in_slice : in_slice % box.row_pitch;
  if (in_row >= box.row_bytes || (box.rows != 1 && in_slice / box.row_pitch >= box.rows)) return {};
  return {address - in_row, address - in_row + box.row_bytes};
}

Strand& Strand::host() {
  static Strand& host = *new Strand;
  return host;
}

void Strand::merge_with_host() {
  if (&acting() == &host()) return;
  hand_over_to(host());
  is_merged_ = true;
  outdate_caches();
}

Stamp Strand::stamp() {
  if (!stamp_) {
    const Task& task = History::instance().begin_brief(name);
    clock.add(task.number);
    stamp_ = task.stamps.begin;
  }
  return *stamp_;
}

void Strand::hand_over_to(Strand& later) {
  if (&later == this) return;
  later.clock.join(clock);
  if (std::exchange(stamp_, std::nullopt)) outdate_caches();
}

void Strand::follow(const StrandRef& command) {
  if (command->progress == Progress::ended) return clock.join(command->clock);
  predecessors_.push_back(command);
  is_stalled = is_stalled || command->is_stalled;
}

// A command that has not begun, as one behind a gate that a status query has outrun, stands for its
// predecessors.
void Strand::learn_from(std::span<const StrandRef> commands) {
  std::vector<const Strand*> open;
  std::unordered_set<const Strand*> seen;
  const auto visit = [&](const StrandRef& command) {
    clock.join(command->clock);
    if (!command->predecessors_.empty() && seen.insert(command.get()).second) open.push_back(command.get());
  };
  for (const StrandRef& command : commands) visit(command);
  while (!open.empty()) {
    const Strand* const next = open.back();
    open.pop_back();
    for (const StrandRef& predecessor : next->predecessors_) visit(predecessor);
  }
}

void Strand::begin() {
  if (progress != Progress::waiting) return;
  learn_from(std::exchange(predecessors_, {}));
  progress = Progress::running;
}

void Strand::end() {
  begin();
  if (is_merged_) host().hand_over_to(*this);
  claims = std::vector<Claim>();
  progress = Progress::ended;
}

void Frontier::add(StrandRef command) {
  if (open_.size() >= fold_at_) {
    std::erase_if(open_, [&](const StrandRef& each) {
      if (each->progress == Strand::Progress::ended) ended_.join(each->clock);
      return each->progress == Strand::Progress::ended;
    });
    fold_at_ = 2 * open_.size();
  }
  open_.push_back(std::move(command));
}

void Frontier::precede(Strand& command) const {
  command.clock.join(ended_);
  for (const StrandRef& each : open_) command.follow(each);
}

void Frontier::teach(Strand& waiter) const {
  waiter.clock.join(ended_);
  waiter.learn_from(open_);
}

}  // namespace sluice::check
