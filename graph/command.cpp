#include "graph/command.hpp"

#include <algorithm>

#include "graph/diagnosis.hpp"
#include "graph/flow_node.hpp"
#include "graph/lane_set.hpp"
#include "graph/node_pool.hpp"
#include "graph/worklist.hpp"
#include "support/prefetch.hpp"
#include "support/sanitizers.hpp"
#include "support/thread_pool.hpp"

namespace sluice::graph {
namespace {

/// More room than this is not kept for the next command.
constexpr std::size_t kept_room_bytes = 1024;

std::atomic<std::uint64_t> last_id{0};

}  // namespace

[[gnu::flatten]] CommandRef Command::create(CommandKind kind, SourceLocation where, Origin* origin) {
  const auto [taken, next] = take_node();
  // A worker had that one last, and a submission's time is long enough to get it back.
  if (next) prefetch_for_writing(next->room_.get(), next->room_bytes_);
  Command& command = taken;
  command.references_.store(CommandRef::weight, std::memory_order_relaxed);
  command.pending_.store(1, std::memory_order_relaxed);
  command.phase_.store(Phase::waiting, std::memory_order_relaxed);
  command.question_expected_.store(false, std::memory_order_relaxed);
  command.needed_by_.store(0, std::memory_order_relaxed);
  command.route_ = Route::in_place;
  command.outcome_ = Outcome::succeeded;
  command.graph_ = nullptr;
  command.kind_ = kind;
  command.profiled_ = command.watched_ = command.recorded_ = false;
  command.epoch_ = current_epoch();
  command.id_ = {};
  command.where_ = where;
  command.origin_ = origin;
  return CommandRef::adopt(&command);
}

Command::~Command() = default;

[[gnu::noinline]] void Command::recycle() {
  SLUICE_ASSERT(predecessors_.empty() && !holds_);
  if (work_) std::exchange(work_, nullptr)->~Work();
  if (failure_) failure_.reset();
  origin_.reset();
  if (extras_) {
    std::destroy_at(extras_.get());
    std::construct_at(extras_.get());
  }
  if (room_bytes_ > kept_room_bytes) {
    room_.reset();
    room_bytes_ = 0;
  }
  give_back_node(*this);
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

void Command::run_on(ArenaGraph& graph) {
  route_ = Route::arena;
  graph_ = &graph;
}

void Command::run_on(std::shared_ptr<LaneSet> lanes, Traffic traffic) {
  route_ = Route::device;
  extras().launch.context = &lanes->context();
  launch().traffic = traffic;
  launch().lanes = std::move(lanes);
}

void Command::hold() {
  route_ = Route::held;
  holders_.store(2, std::memory_order_relaxed);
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
                           launch().context == predecessor.launch().context;
  connect(predecessor, one_context ? Port::begun : Port::ended,
          {CommandRef(predecessor), reason.memory, reason.cause, reason.mode, on_failure});
  if (predecessor.route_ == Route::held || predecessor.has_holds_.load(std::memory_order_relaxed))
    inherit_holds(predecessor);
}

void Command::listen_to(Command& predecessor, Port port) {
  connect(predecessor, port,
          {CommandRef(predecessor), MemoryId{}, EdgeReason::Cause::event, AccessMode::read, OnFailure::run});
}

void Command::connect(Command& predecessor, Port port, Predecessor edge) {
  SLUICE_ASSERT(phase() == Phase::waiting && !recorded_ && !predecessor.recorded_);
  {
    const std::lock_guard lock(lock_);
    predecessors_.push_back(std::move(edge));
  }
  pending_.fetch_add(1, std::memory_order_relaxed);
  make_edge(predecessor, port, *this);
  if (port == Port::ended && route_ != Route::held) predecessor.watch();
}

// A backlog behind one hold shares one list.
[[gnu::noinline]] void Command::inherit_holds(Command& predecessor) {
  std::unique_lock theirs(predecessor.lock_);
  Holds holds = predecessor.holds_;
  theirs.unlock();
  if (predecessor.route_ == Route::held || (holds_ && holds != holds_)) {
    std::vector<NodeRef> all = holds_ahead();
    const auto add = [&](Command& hold) {
      if (!hold.ended() && std::ranges::find(all, &hold, &NodeRef::get) == all.end()) all.emplace_back(hold);
    };
    for (const NodeRef& hold : predecessor.holds_ahead()) add(*hold);
    if (predecessor.route_ == Route::held) add(predecessor);
    if (all.size() > most_holds_known) all.erase(all.begin(), all.end() - most_holds_known);
    holds = std::make_shared<const std::vector<NodeRef>>(std::move(all));
  }
  const std::lock_guard lock(lock_);
  holds_.swap(holds);
  has_holds_.store(true, std::memory_order_relaxed);
}

std::vector<NodeRef> Command::holds_ahead() {
  std::vector<NodeRef> holds;
  const std::lock_guard lock(lock_);
  if (holds_) std::ranges::remove_copy_if(*holds_, std::back_inserter(holds), &Command::ended, &NodeRef::get);
  return holds;
}

[[gnu::flatten]] void Command::arm(NodeRef command) {
  announce_handover();
  const Worklist ready;
  signal(*command.detach());
}

void Command::release_hold() {
  SLUICE_ASSERT(route_ == Route::held && !ended());
  if (Checker* checking = checker()) checking->released(*this);
  announce_handover();
  if (phase() == Phase::waiting) {
    for (const Predecessor& edge : predecessors()) edge.command->watch();
  }
  const Worklist ready;
  drop_hold();
}

void Command::drop_hold() {
  if (holders_.fetch_sub(1, std::memory_order_acq_rel) == 1) end();
}

bool Command::poll() {
  if (route_ == Route::device && phase() == Phase::begun) lane()->poll(launch().ticket);
  if (phase() == Phase::ready) ThreadPool::instance().retry();
  const bool has_ended = ended();
  announce_handover();
  return has_ended;
}

void Command::watch() {
  if (route_ != Route::device) return;
  {
    const std::lock_guard lock(lock_);
    if (std::exchange(watched_, true) || phase() != Phase::begun) return;
  }
  lane()->watch(launch().ticket);
}

bool Command::is_of_interest() const {
  return references_.load(std::memory_order_relaxed) % NodeRef::weight != 0 ||
         question_expected_.load(std::memory_order_relaxed);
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
  return phase() < Phase::running ? predecessors_ : Predecessors();
}

unsigned Command::holder() {
  const std::lock_guard lock(lock_);
  return route_ == Route::held && phase() == Phase::begun && work_ ? work_->holder() : 0;
}

bool Command::mark_needed(std::uint64_t wait) {
  for (std::uint64_t known = needed_by_.load(std::memory_order_relaxed); known < wait;) {
    if (needed_by_.compare_exchange_weak(known, wait, std::memory_order_relaxed)) return true;
  }
  return false;
}

void Command::prefetch() const { prefetch_node(*this, &id_); }

void Command::inherit_failures() {
  for (const Predecessor& edge : predecessors_) {
    if (failure_) return;
    // One that is still on its device has not failed yet, and may be doing so on another thread.
    if (edge.on_failure == OnFailure::run || !edge.command->ended() || !edge.command->failure_) continue;
    const FailureRef& cause = edge.command->failure_;
    if (!cause->acknowledged_by(epoch_)) return fail(cause, Outcome::skipped);
    // The program knew when it submitted this command, so skipping it is news of its own.
    if (edge.on_failure == OnFailure::skip)
      fail(new Failure(cause->error(), cause->culprit()), Outcome::skipped);
  }
}

[[gnu::noinline]] bool Command::wait_out_predecessors() {
  SLUICE_ASSERT(failure_ && phase() < Phase::running);
  const auto is_on_a_device = [](const Predecessor& edge) {
    return edge.command->route_ == Route::device && !edge.command->ended();
  };
  if (std::ranges::none_of(predecessors_, is_on_a_device)) return false;
  phase_.store(Phase::waiting, std::memory_order_relaxed);
  pending_.store(1, std::memory_order_relaxed);
  for (const Predecessor& edge : predecessors_) {
    pending_.fetch_add(1, std::memory_order_relaxed);
    make_edge(*edge.command, Port::ended, *this);
    edge.command->watch();
  }
  signal(*this);
  return true;
}

void Command::make_ready() {
  SLUICE_ASSERT(phase() == Phase::waiting);
  phase_.store(Phase::ready, std::memory_order_release);
}

void Command::prefetch_work() const {
  if (work_) prefetch_for_reading(work_, std::min<std::size_t>(room_bytes_, kept_room_bytes / 2));
}

void Command::start() {
  SLUICE_ASSERT(phase() == Phase::ready);
  prefetch_work();
  Holds holds;
  {
    const std::lock_guard lock(lock_);
    phase_.store(Phase::running, std::memory_order_release);
    if (has_holds_.load(std::memory_order_relaxed)) holds.swap(holds_);
    has_holds_.store(false, std::memory_order_relaxed);
    // The submitting thread wrote the next link of a chain last: fetch it while this one runs.
    if (const Command* next = first_successor(*this)) next->prefetch();
  }
  clear_edges(predecessors_);  // Outside the lock, as it may free a queue's handler.
  if (profiled_) extras_->profile.ran.start = now();
  if (Observer* watcher = observer(); watcher && id_ != CommandId{}) watcher->command_began(id_);
}

void Command::run(backend::Stream* stream) {
  SLUICE_ASSERT(phase() == Phase::running);
  if (!work_ || failure_) return;
  const Membership member(this);
  announce_handover();
  try {
    if (Checker* checking = checker()) [[unlikely]]
      return checking->run(*this, stream);
    work_->run(stream);
  } catch (const Mishap& mishap) {
    origin_->mailbox().post(mishap);
  } catch (...) {
    fail(blame(std::current_exception()), Outcome::failed);
  }
}

[[gnu::noinline]] FailureRef Command::blame(std::exception_ptr error) {
  return new Failure(std::move(error), label_of(*this));
}

[[gnu::noinline]] void Command::fail(FailureRef failure, Outcome outcome) {
  SLUICE_ASSERT(!ended());
  if (failure_) return;
  failure_ = std::move(failure);
  outcome_ = outcome;
  if (origin_) origin_->mailbox().post(failure_, outcome);
}

[[gnu::noinline]] void Command::begin() {
  fire(*this, Port::begun);
  if (route_ == Route::held) return drop_hold();
  std::unique_lock lock(lock_);
  if (!watched_) return;
  lock.unlock();
  lane()->watch(launch().ticket);
}

void Command::end() {
  SLUICE_ASSERT(phase() == Phase::running || phase() == Phase::begun);
  const NodeRef of_the_graph = NodeRef::adopt(this);
  if (profiled_) extras_->profile.ran = launch().device_time.value_or(Interval{profile()->ran.start, now()});
  std::unique_lock lock(lock_);
  Work* work = std::exchange(work_, nullptr);
  if (const Command* next = first_successor(*this); next && route_ == Route::arena) next->prefetch_work();
  lock.unlock();
  if (Checker* checking = checker(); checking && work) [[unlikely]] {
    checking->destroy(*this, *work);
  } else if (work) {
    Worklist::destroy(*work, *this);
  }
  if (!ended()) report_end();
}

void Command::report_end() {
  if (Checker* checking = checker()) checking->ended(*this);
  announce_handover();
  if (Observer* watcher = observer(); watcher && id_ != CommandId{})
    watcher->command_ended(id_, outcome_, route_ == Route::device ? launch().device_time : std::nullopt);
  fire(*this, Port::ended);
}

}  // namespace sluice::graph
