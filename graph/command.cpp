// Building a command and looking at it. Its life after arm() is in cascade.cpp.
#include "graph/command.hpp"

#include <algorithm>
#include <mutex>
#include <ranges>

#include "graph/cascade.hpp"
#include "graph/flow_node.hpp"
#include "graph/lane.hpp"
#include "graph/lane_set.hpp"
#include "graph/node_pool.hpp"
#include "support/thread_number.hpp"

namespace sluice::graph {
namespace {

/// More room than this is not kept for the next command.
constexpr std::size_t kept_room_bytes = 1024;
constexpr std::size_t kept_edges = 16;

std::atomic<std::uint64_t> last_id{0};

template <class Edges>
void clear_and_trim(Edges& edges) {
  edges.clear();
  if (edges.capacity() <= kept_edges) return;
  std::destroy_at(&edges);
  std::construct_at(&edges);
}

}  // namespace

[[gnu::flatten]] CommandRef Command::create(CommandKind kind, SourceLocation where, Origin* origin) {
  Command& command = NodePool::take();
  command.references_.store(static_cast<std::uint64_t>(Interest::watching), std::memory_order_relaxed);
  command.pending_.store(1, std::memory_order_relaxed);
  command.phase_.store(Phase::waiting, std::memory_order_relaxed);
  command.route_ = Route::in_place;
  command.outcome_ = Outcome::succeeded;
  command.executor_ = nullptr;
  command.kind_ = kind;
  command.profiled_ = false;
  command.wanted_ = false;
  command.recorded_ = false;
  command.epoch_ = current_epoch();
  command.id_ = {};
  command.where_ = where;
  command.origin_ = origin;
  return CommandRef::adopt(&command);
}

Command::~Command() = default;

[[gnu::noinline]] void Command::recycle() {
  if (work_) std::exchange(work_, nullptr)->~Work();
  failure_.reset();
  origin_.reset();
  if (extras_) {
    // A marker must go before the lane that keeps its context alive.
    extras_->marker.reset();
    *extras_ = {};
  }
  clear_and_trim(successors_);
  clear_and_trim(predecessors_);
  if (room_bytes_ > kept_room_bytes) {
    room_.reset();
    room_bytes_ = 0;
  }
  NodePool::give_back(*this);
}

void* Command::reserve(std::size_t bytes, std::size_t alignment) {
  const std::size_t needed = bytes + (alignment > alignof(std::max_align_t) ? alignment : 0);
  if (needed > room_bytes_) {
    room_ = std::make_unique_for_overwrite<std::byte[]>(needed);
    room_bytes_ = static_cast<std::uint32_t>(needed);
  }
  void* start = room_.get();
  std::size_t space = room_bytes_;
  return std::align(alignment, bytes, start, space);
}

Command::Extras& Command::extras() {
  if (!extras_) extras_ = std::make_unique<Extras>();
  return *extras_;
}

void Command::run_on(Executor& executor) {
  route_ = Route::worker;
  executor_ = &executor;
  submitter_ = static_cast<std::uint16_t>(thread_number());
}

void Command::run_on(std::shared_ptr<LaneSet> lanes, Traffic traffic) {
  route_ = Route::device;
  extras().context = &lanes->context();
  extras_->traffic = traffic;
  extras_->lanes = std::move(lanes);
}

void Command::hold() {
  route_ = Route::held;
  holds_.store(2, std::memory_order_relaxed);
}

void Command::enable_profiling() {
  profiled_ = true;
  extras().profile.submitted = now();
}

void Command::announce() {
  if (Observer* watcher = observer()) [[unlikely]] {
    id_ = CommandId{last_id.fetch_add(1, std::memory_order_relaxed) + 1};
    Description description = describe();
    description.facts.name = description.name;
    watcher->command_created(id_, description.facts);
    return;
  }
  // Only the order of one thread's ids matters, so each takes a block of them.
  constexpr std::uint64_t block = 256;
  static thread_local std::uint64_t next = 0;
  static thread_local std::uint64_t end = 0;
  if (next == end) {
    next = last_id.fetch_add(block, std::memory_order_relaxed) + 1;
    end = next + block;
  }
  id_ = CommandId{next++};
}

[[gnu::flatten]] void Command::depend_on(Command& predecessor, const EdgeReason& reason,
                                         OnFailure on_failure) {
  if (&predecessor == this) return;
  // Repeats are harmless, and nearly always adjacent.
  for (std::size_t i = predecessors_.size(), looked = 0; i > 0 && looked < 4; --i, ++looked) {
    Predecessor& known = predecessors_[i - 1];
    if (known.command.get() != &predecessor) continue;
    const std::lock_guard lock(lock_);
    known.on_failure = std::max(known.on_failure, on_failure);
    return;
  }
  if (Observer* watcher = observer()) watcher->edge_created(predecessor.id_, id_, reason);
  if (origin_ != predecessor.origin_ && origin_ && predecessor.origin_ &&
      &origin_->mailbox() != &predecessor.origin_->mailbox()) {
    origin_->mailbox().depends_on(predecessor.origin_->mailbox());
  }
  if (predecessor.succeeded()) return;

  const bool one_context = route_ == Route::device && predecessor.route_ == Route::device &&
                           extras_->context == predecessor.extras_->context;
  connect(predecessor, one_context ? Port::begun : Port::ended,
          {CommandRef(predecessor), reason.memory, reason.cause, reason.mode, on_failure});
}

void Command::listen_to(Command& predecessor, Port port) {
  connect(predecessor, port,
          {CommandRef(predecessor), MemoryId{}, EdgeReason::Cause::event, AccessMode::read, OnFailure::run});
}

void Command::connect(Command& predecessor, Port port, Predecessor edge) {
  if (!executor_) executor_ = predecessor.executor_;
  {
    const std::lock_guard lock(lock_);
    predecessors_.push_back(std::move(edge));
  }
  pending_.fetch_add(1, std::memory_order_relaxed);
  make_flow_edge(predecessor, port, *this);
  if (port == Port::ended && route_ != Route::held) predecessor.watch();
}

bool Command::add_successor(Command& successor, Port port) {
  const std::lock_guard lock(lock_);
  if (reached(port)) return false;
  successors_.emplace_back(successor, port);
  return true;
}

Command* Command::first_successor() {
  const std::lock_guard lock(lock_);
  return successors_.empty() ? nullptr : &successors_.front().command();
}

// Another thread wrote the next links, and a call of the driver is long enough to fetch them.
void Command::prefetch_device_chain() {
  Command* next = first_successor();
  if (!next) return;
  next->prefetch_room();
  next->prefetch_extras();
  if (const Command* after_next = next->first_successor()) after_next->prefetch_all();
}

void Command::arm(PassiveRef command) {
  Cascade cascade;
  cascade.signal(*command.detach());
  cascade.drain();
}

void Command::release_hold() {
  if (phase() == Phase::waiting) {
    for (const Predecessor& edge : predecessors()) edge.command->watch();
  }
  if (holds_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  Cascade cascade;
  end(cascade);
  cascade.drain();
}

void Command::watch() {
  if (route_ != Route::device) return;
  {
    const std::lock_guard lock(lock_);
    if (std::exchange(wanted_, true) || phase() != Phase::begun) return;
  }
  extras_->lane->watch(extras_->ticket);
}

bool Command::poll() {
  if (route_ == Route::device && phase() == Phase::begun) extras_->lane->poll(extras_->ticket);
  return ended();
}

std::shared_ptr<backend::Marker> Command::marker() { return lane() ? lane()->marker_of(*this) : nullptr; }

Description Command::describe() {
  Description description;
  description.facts.kind = kind_;
  description.facts.where = where_;
  const std::lock_guard lock(lock_);
  if (work_) work_->describe(description);
  return description;
}

Predecessors Command::predecessors() {
  const std::lock_guard lock(lock_);
  return phase() == Phase::waiting ? predecessors_ : Predecessors();
}

unsigned Command::holder() {
  const std::lock_guard lock(lock_);
  return route_ == Route::held && phase() == Phase::begun && work_ ? work_->holder() : 0;
}

bool Command::leads_to(const Command& target) {
  // Nothing downstream of a command that has not run can end, so the pointers stay valid.
  constexpr std::size_t budget = 32;
  Command* found[budget] = {this};
  for (std::size_t next = 0, count = 1; next < count; ++next) {
    const std::lock_guard lock(found[next]->lock_);
    for (const Successor& successor : found[next]->successors_) {
      if (&successor.command() == &target) return true;
      if (count == budget) break;
      found[count++] = &successor.command();
    }
  }
  return false;
}

}  // namespace sluice::graph
