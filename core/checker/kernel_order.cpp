#include "core/checker/kernel_order.hpp"

namespace sluice::check {
namespace {

const char* name_of(KernelOrder::Barrier barrier) {
  return barrier == KernelOrder::Barrier::work_group ? "work-group" : "sub-group";
}

}  // namespace

KernelOrder::KernelOrder(Cursor& cursor, std::shared_ptr<WorkItems> items, std::size_t sub_group_size)
    : cursor_(cursor), items_(std::move(items)), sub_group_size_(sub_group_size), end_(items_->first()) {
  cursor_.own.set(mark_of(first()));
  cursor_.before_barrier = cursor_.outranking = {};
}

bool KernelOrder::is_before(Stamp stamp) const {
  if (!in_items_ || stamp == first() || stamp == stamp_of(cursor_.own)) return true;
  if (items_->has_groups() && stamp >= group_first_) {
    if (stamp < interval_) return true;
    const std::size_t item = (stamp - interval_) % items_->group_size();
    if (stamp < row_ && item / sub_group_size_ == item_ / sub_group_size_) return true;
  }
  return knowledge_.owner == knowledge_owner() && knowledge_.acquired.has(stamp);
}

Rivals KernelOrder::rivals_with(Stamp stamp) const {
  return items_->has_groups() && stamp >= group_first_ ? Rivals::in_one_work_group : Rivals::in_one_kernel;
}

void KernelOrder::begin_items() {
  in_items_ = true;
  cursor_.own.set(mark_of(items_->first()));
  cursor_.outranking = {mark_of(items_->first()),
                        mark_of(items_->first() | ((Stamp{1} << stamp_bits_in_lane) - 1))};
}

void KernelOrder::end_items() {
  in_items_ = false;
  end_ = end();
  cursor_.own.set(mark_of(end_));
  cursor_.before_barrier = cursor_.outranking = {};
  const Lock lock;
  items_->close(end_);
}

void KernelOrder::move_to(Stamp row, std::size_t item) {
  row_ = row;
  item_ = item;
  end_ = std::max(end_, row + items_->group_size());
  cursor_.own.set(mark_of(row + item));
  // After a sub-group's barrier, a read of the same interval may be before this one.
  cursor_.outranking.end = mark_of(row == interval_ ? end_ : group_first_);
}

void KernelOrder::begin_interval(std::size_t rows) {
  interval_ = end_;
  end_ += rows * items_->group_size();
  cursor_.before_barrier = {mark_of(group_first_), mark_of(interval_)};
}

bool KernelOrder::begin_item(std::size_t group, std::size_t item) {
  const bool is_first = std::exchange(group_, group) != group;
  if (is_first) {
    const Lock lock;
    group_first_ = end_;
    items_->add_group(group, group_first_);
    begin_interval(1);
  }
  move_to(interval_, item);
  return is_first;
}

void KernelOrder::begin_phase(std::size_t items) {
  if (items > items_->group_size()) items_->forget_items();
  // With room for the step beyond the last.
  begin_interval(items / items_->group_size() + 1);
  move_to(interval_, 0);
}

KernelOrder::Arrival KernelOrder::arrive(Barrier barrier, Line line) {
  Gathering& gathering = gathering_for(barrier);
  if (gathering.count++ == 0) {
    gathering.first = cursor_.own | static_cast<Mark>(line);
    gathering.expected = barrier == Barrier::work_group ? 0 : item_ / sub_group_size_ * sub_group_size_;
  } else if (const Line first = line_of(gathering.first);
             line != first && line != Line::unknown && first != Line::unknown) {
    report_divergence(gathering.first, name_of(barrier), items_->name_in_group(item_), line);
  }
  if (item_ == gathering.expected) ++gathering.expected;
  return {barrier, item_, row_, gathering.round};
}

void KernelOrder::check_arrivals(const Gathering& gathering, Barrier barrier, std::size_t end) const {
  if (gathering.expected >= std::min(end, items_->group_size())) return;
  report_divergence(gathering.first, name_of(barrier), items_->name_in_group(gathering.expected),
                    Line::unknown);
}

void KernelOrder::resume(const Arrival& arrival) {
  const bool of_group = arrival.barrier == Barrier::work_group;
  if (Gathering& gathering = gathering_for(arrival.barrier); gathering.round == arrival.round) {
    check_arrivals(gathering, arrival.barrier,
                   of_group ? SIZE_MAX : (arrival.item / sub_group_size_ + 1) * sub_group_size_);
    gathering = {.round = arrival.round + 1};
    if (of_group) begin_interval(1);
  }
  move_to(of_group ? interval_ : std::max(interval_, arrival.row + items_->group_size()), arrival.item);
}

KernelOrder::Knowledge& KernelOrder::knowledge() {
  if (knowledge_.owner != knowledge_owner()) knowledge_ = {knowledge_owner()};
  return knowledge_;
}

bool KernelOrder::has_fenced() { return knowledge_.owner == knowledge_owner() && knowledge_.has_fenced; }

void KernelOrder::pass_atomic(Address address, Operation operation) {
  const bool orders = operation.is_ordered() || has_fenced();
  if (!orders && released_.empty()) return;
  const Lock lock;
  Knowledge& own = knowledge();
  const auto key = static_cast<std::uint16_t>(address / 4 ^ address >> 18);
  if (const auto found = released_.find(key); found != released_.end() && operation.reads())
    (orders ? own.acquired : own.awaiting_fence).join(found->second);
  if (!orders || !operation.writes()) return;
  StampSet& released = released_[key];
  released.join(own.acquired);
  if (items_->has_groups()) released.add({group_first_, row_});
  released.add({stamp_of(cursor_.own), stamp_of(cursor_.own) + 1});
}

void KernelOrder::pass_fence() {
  const Lock lock;
  Knowledge& own = knowledge();
  own.has_fenced = true;
  own.acquired.join(std::exchange(own.awaiting_fence, {}));
}

}  // namespace sluice::check
