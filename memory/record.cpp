// Ordering the commands that use a memory object. Moving its data is in record_transfers.cpp.
#include "memory/record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <unordered_set>

#include "graph/wait.hpp"

namespace sluice::memory {

using graph::AccessMode;
using graph::Command;
using graph::EdgeReason;

namespace {

graph::MemoryId next_id() {
  static std::atomic<std::uint32_t> last{0};
  return graph::MemoryId{last.fetch_add(1, std::memory_order_relaxed) + 1};
}

}  // namespace

/// Holds all of a command's records at once, so that two commands are in the same order in each.
class Record::Locks {
 public:
  explicit Locks(std::span<const Requirement> requirements) {
    for (const Requirement& requirement : requirements) records_.push_back(requirement.record);
    if (records_.size() > 1) put_in_order();
    lock();
  }
  ~Locks() {
    if (locked_) unlock();
  }

  void lock() {
    for (Record* record : records_) record->lock_.lock();
    locked_ = true;
  }
  void unlock() {
    for (Record* record : records_) record->lock_.unlock();
    locked_ = false;
  }
  bool includes(const Record& record) const {
    return std::binary_search(records_.begin(), records_.end(), &record, std::less<>());
  }

 private:
  [[gnu::noinline]] void put_in_order() {
    std::sort(records_.begin(), records_.end(), std::less<>());
    records_.erase(std::unique(records_.begin(), records_.end()), records_.end());
  }

  boost::container::small_vector<Record*, 8> records_;
  bool locked_ = false;
};

Record::Record(std::size_t bytes, HostStorage host, graph::SourceLocation where,
               std::optional<backend::ImageLayout> image)
    : recovered_at_(graph::current_epoch()),
      id_(next_id()),
      bytes_(bytes),
      uses_(bytes),
      host_(std::move(host)),
      where_(where),
      image_(image) {
  if (host_.initialized) journal_.assume({Change::Kind::write, host_slot, RangeSet(ByteRange{0, bytes})});
  if (graph::Observer* observer = graph::observer()) replay(*observer);
}

void Record::replay(graph::Observer& observer) const {
  observer.memory_created(id_, bytes_, where_);
  if (const std::string given = name(); !given.empty()) observer.memory_named(id_, given);
}

void Record::set_name(std::string name) {
  if (graph::Observer* observer = graph::observer()) observer->memory_named(id_, name);
  const std::lock_guard lock(name_lock_);
  name_.swap(name);
}

std::string Record::name() const {
  const std::lock_guard lock(name_lock_);
  return name_;
}

std::string Record::label() const {
  const char* noun = image_ ? "image" : "buffer";
  if (const std::string given = name(); !given.empty()) return fmt::format("{} \"{}\"", noun, given);
  const auto number = static_cast<std::uint32_t>(id_);
  if (!where_.file) return fmt::format("{} {}", noun, number);
  return fmt::format("{} {} (from {}:{})", noun, number, where_.file, where_.line);
}

void Record::adopt(Site& site, std::unique_ptr<backend::Memory> memory, Command* ready) {
  const std::lock_guard lock(lock_);
  active_ = slot_of(&site);
  Allocation& allocation = *allocations_[active_];
  allocation.memory = std::move(memory);
  if (ready) allocation.lifetime_event = graph::CommandRef(*ready);
  journal_.assume({Change::Kind::allocate, active_, {}});
  journal_.assume({Change::Kind::write, active_, RangeSet(ByteRange{0, bytes_})});
  report_allocations();
}

Slot Record::slot_of(Site* site) {
  for (Slot slot = 0; slot < allocations_.size(); ++slot) {
    if (allocations_[slot]->site.get() == site) return slot;
  }
  return add_slot(*site);
}

[[gnu::noinline]] Slot Record::add_slot(Site& site) {
  allocations_.push_back(&device_allocations_.emplace_back());
  allocations_.back()->site = site.shared_from_this();
  return allocations_.size() - 1;
}

Allocation& Record::allocation_at(Site* site) {
  const std::lock_guard lock(lock_);
  return *allocations_[slot_of(site)];
}

void Record::for_each_device_memory(const std::function<void(Site&, backend::Memory&)>& visit) {
  for (Slot slot = host_slot + 1;;) {
    std::unique_lock lock(lock_);
    if (slot == allocations_.size()) return;
    Allocation& allocation = *allocations_[slot];
    if (allocation.lifetime_event && !allocation.lifetime_event->ended()) {
      const graph::NodeRef pending(*allocation.lifetime_event);
      lock.unlock();
      graph::wait_quietly(*pending);
      continue;
    }
    if (allocation.memory) visit(*allocation.site, *allocation.memory);
    ++slot;
  }
}

[[gnu::flatten]] void Record::submit(Command& command, std::span<const Requirement> requirements,
                                     Submission& submission) {
  std::unique_lock<std::mutex> planning;
  Locks locks(requirements);
  Site* short_of_room = nullptr;
  for (const Requirement& requirement : requirements) {
    requirement.record->recover(submission);
    if (requirement.site && requirement.record->needs_room_at(*requirement.site))
      short_of_room = requirement.site;
  }
  if (short_of_room) planning = make_room(requirements, *short_of_room, locks, submission);
  for (const Requirement& requirement : requirements) requirement.record->prepare(requirement, submission);
  submission.enter(command);
  submission.set_user_of_rooms(command);
  for (const Requirement& requirement : requirements)
    requirement.record->add_use(command, requirement, submission);
}

void Record::check_fit(std::span<const Requirement> requirements) {
  const auto on_device = std::ranges::find_if(requirements, &Requirement::site);
  if (on_device == requirements.end()) return;
  const Locks locks(requirements);
  missing_bytes(requirements, *on_device->site);
}

bool Record::needs_room_at(Site& site) {
  return bytes_ != 0 && !planned().allocated(slot_of(&site)) && !would_link(site);
}

// What is not allocated at the site yet; what is, becomes the last to be evicted. Needs the records' locks.
std::size_t Record::missing_bytes(std::span<const Requirement> requirements, Site& site) {
  std::unordered_set<const Record*> seen;
  std::size_t present = 0;
  std::size_t missing = 0;
  for (const Requirement& requirement : requirements) {
    Record& record = *requirement.record;
    if (!requirement.site || !seen.insert(&record).second) continue;
    SLUICE_ASSERT(requirement.site == &site);
    if (record.needs_room_at(site)) missing += record.bytes_;
    Allocation& allocation = *record.allocations_[record.slot_of(&site)];
    if (!allocation.budgeted) continue;
    present += record.bytes_;
    site.budget().touch(allocation);
  }
  if (missing != 0 && present + missing > site.budget().total()) {
    throw backend::Error(
        backend::Fault::out_of_memory,
        fmt::format("the command group needs {} bytes of buffers and images at once, and {} has {}",
                    present + missing, site.device().info().name, site.budget().total()));
  }
  return missing;
}

// Returns the budget's planning lock, which comes before the records' locks, and has those again too.
[[gnu::noinline]] std::unique_lock<std::mutex> Record::make_room(std::span<const Requirement> requirements,
                                                                 Site& site, Locks& locks,
                                                                 Submission& submission) {
  locks.unlock();
  std::unique_lock<std::mutex> planning = site.budget().begin_planning();
  locks.lock();
  const std::size_t missing = missing_bytes(requirements, site);
  locks.unlock();
  site.budget().make_room(missing, [&](const Record& record) { return locks.includes(record); }, submission);
  locks.lock();
  return planning;
}

void Record::add_use(Command& command, const Requirement& requirement, Submission& submission) {
  const Slot slot = slot_of(requirement.site);
  Allocation& allocation = *allocations_[slot];
  const ByteRange extent = requirement.extent;
  const EdgeReason reason{EdgeReason::Cause::memory, requirement.mode, id_, extent};
  bool changed = std::exchange(active_, slot) != slot;

  order_after_arrivals(command, allocation, reason, submission);
  uses_.order_after_writers(command, reason);
  if (requirement.writes()) {
    uses_.order_after_readers(command, reason);
    uses_.set_writer(command, extent, submission);
    written_.store(true, std::memory_order_relaxed);
    absorb_arrivals(command, requirement, reason, submission);
    // If an eviction is skipped, the copy that it leaves behind must be known to be stale.
    const bool changes = !planned().serves(slot, requirement.box.bounds(), true) || journal_.awaits_release();
    if (changes && requirement.box.bytes() != 0) {
      journal_.plan(command, {Change::Kind::write, slot, RangeSet(requirement.box)}, submission);
      changed = true;
    }
  } else {
    uses_.add_reader(command, extent, submission);
  }
  if (allocation.site) allocation.users.add(command, submission.dropped());
  if (allocation.budgeted) allocation.site->budget().touch(allocation);
  if (command.origin() && command.origin() != last_origin_)
    submission.replace(last_origin_, *command.origin());

  if (graph::Observer* observer = graph::observer()) {
    observer->access_declared(command.id(), id_, requirement.mode, requirement.box.bounds(),
                              requirement.where);
    if (changed) report_allocations();
  }
}

// Transfers count as readers, so whoever follows this writer follows them too. Unless it overwrites all that
// one was to bring, it has to pass on that one's failure as well.
void Record::absorb_arrivals(Command& writer, const Requirement& requirement, const EdgeReason& reason,
                             Submission& submission) {
  const auto absorbed = [&](const Allocation::Arrival& arrival) {
    if (!requirement.extent.contains(arrival.range)) return false;
    const ByteRange bounds = requirement.box.bounds();
    if (requirement.box.bytes() != bounds.size() || !bounds.contains(arrival.range)) {
      writer.depend_on(*arrival.command, reason, graph::OnFailure::skip);
    }
    submission.dropped().emplace_back(*arrival.command);
    return true;
  };
  for (Allocation* allocation : allocations_) {
    if (!allocation->arrivals.empty()) std::erase_if(allocation->arrivals, absorbed);
  }
}

void Record::order_after_arrivals(Command& command, Allocation& allocation, const EdgeReason& reason,
                                  Submission& submission) {
  if (allocation.lifetime_event) {
    command.depend_on(*allocation.lifetime_event, reason, graph::OnFailure::skip);
    if (allocation.lifetime_event->succeeded()) submission.replace(allocation.lifetime_event, {});
  }
  if (allocation.arrivals.empty()) return;
  std::erase_if(allocation.arrivals, [&](const Allocation::Arrival& arrival) {
    if (arrival.range.overlaps(reason.range))
      command.depend_on(*arrival.command, reason, graph::OnFailure::skip);
    if (!arrival.command->succeeded()) return false;
    submission.dropped().emplace_back(*arrival.command);
    return true;
  });
}

[[gnu::noinline]] Record::Condition Record::condition(graph::Epoch epoch) {
  if (journal_.newest_is_unfinished()) return {.changing = true};
  Condition found;
  const auto inspect = [&](Command& command) {
    if (!command.ended()) {
      found.changing = true;
    } else if (command.failure()) {
      found.failed = true;
      found.untold = found.untold || !command.failure()->acknowledged_by(epoch);
    }
  };
  journal_.for_each_command(inspect);
  uses_.for_each_writer(inspect);
  return found;
}

// A failure stops what depends on it until the program has been told. From then on the object holds what
// the last commands that succeeded left in it, which is known once no change is under way.
void Record::recover(Submission& submission) {
  const graph::Epoch epoch = graph::current_epoch();
  if (recovered_at_ == epoch) [[likely]] {
    return;
  }
  const Condition found = condition(epoch);
  if (found.changing) return;
  recovered_at_ = epoch;
  if (found.failed && !found.untold) undo_failures(submission);
}

[[gnu::noinline]] void Record::undo_failures(Submission& submission) {
  journal_.undo_failures(submission);
  uses_.forget_writers(submission);
  for (Slot slot = 0; slot < allocations_.size(); ++slot) {
    Allocation& allocation = *allocations_[slot];
    for (Allocation::Arrival& arrival : allocation.arrivals) submission.replace(arrival.command, {});
    allocation.arrivals.clear();
    allocation.forget_downloads(submission);
    const graph::CommandRef& event = allocation.lifetime_event;
    if (event && event->ended()) submission.replace(allocation.lifetime_event, {});
    if (allocation.budgeted && !planned().allocated(slot))
      allocation.site->budget().dismiss(allocation, nullptr, submission);
    if (!allocation.budgeted && allocation.evicted && planned().allocated(slot)) {
      allocation.site->budget().admit(*this, allocation, nullptr, submission);
    }
  }
  report_allocations();
}

bool Record::forget_failures() {
  Submission submission(nullptr, where_);
  const std::lock_guard lock(lock_);
  const Condition found = condition(graph::current_epoch());
  if (found.failed && !found.changing) undo_failures(submission);
  return !found.changing;
}

std::vector<graph::NodeRef> Record::leaves() {
  std::vector<graph::NodeRef> leaves;
  const auto add = [&](Command& command) {
    if (!command.ended()) leaves.emplace_back(command);
  };
  const std::lock_guard lock(lock_);
  journal_.for_each_command(add);
  uses_.for_each_reader(add);
  uses_.for_each_writer(add);
  return leaves;
}

graph::OriginRef Record::last_origin() {
  const std::lock_guard lock(lock_);
  return last_origin_;
}

bool Record::current_at(Site* site) {
  const std::lock_guard lock(lock_);
  const Slot here = slot_of(site);
  for (Slot slot = 0; slot < planned().slots(); ++slot) {
    if (slot != here && !(planned().valid(slot) - planned().valid(here)).empty()) return false;
  }
  return true;
}

[[gnu::noinline]] void Record::report_allocations() const {
  graph::Observer* observer = graph::observer();
  if (!observer) return;
  boost::container::small_vector<graph::AllocationFacts, 4> facts;
  for (Slot slot = 0; slot < allocations_.size(); ++slot) {
    if (!planned().allocated(slot)) continue;
    facts.push_back({.place = allocations_[slot]->place(),
                     .alloca_command = allocations_[slot]->alloca_id,
                     .linked_to_host = slot == planned().linked(),
                     .valid_bytes = planned().valid(slot).bytes(),
                     .active = slot == active_});
  }
  observer->allocations_changed(id_, {facts.data(), facts.size()});
}

}  // namespace sluice::memory
