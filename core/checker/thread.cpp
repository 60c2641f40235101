#include "core/checker/thread.hpp"

#include "core/checker/host_threads.hpp"
#include "core/checker/lines.hpp"
#include "core/checker/memory_map.hpp"
#include "core/checker/windows.hpp"

namespace sluice::check {
namespace {

/// No window has it.
constinit const std::atomic<Epoch> no_epoch{UINT64_MAX};

Range find_own_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* bottom = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &bottom, &bytes);
  pthread_attr_destroy(&attributes);
  return {address_of(bottom), address_of(bottom) + bytes};
}

}  // namespace

Thread::Role::Role(Thread& thread, Strand& command, KernelRun* kernel)
    : thread_(thread),
      outer_strand_(thread.strand_),
      outer_kernel_(thread.kernel_),
      outer_caller_(std::exchange(__sluice_check_caller, &unknown_site)) {
  thread_.take_role(command, kernel);
}

Thread::Role::~Role() {
  thread_.take_role(*outer_strand_, outer_kernel_);
  __sluice_check_caller = outer_caller_;
}

Thread::Thread()
    : own_strand_(HostThreads::instance().begin_own()),
      strand_(own_strand_ ? own_strand_.get() : &Strand::host()),
      stack_(find_own_stack()),
      races_(*this, [this]() -> Strand& { return acting(); }) {}

Thread::~Thread() {
  if (own_strand_) HostThreads::instance().end_own(*own_strand_);
}

// A key's destructor runs after those of thread_local objects, and not at all for the thread that calls exit.
Thread& Thread::make() {
  const Lock lock;
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* thread) {
      const Lock again;
      cursor_ = &no_cursor_;
      delete static_cast<Thread*>(thread);
    });
    return made;
  }();
  auto* const thread = new Thread;
  pthread_setspecific(key, thread);
  cursor_ = thread;
  return *thread;
}

void Thread::take_role(Strand& strand, KernelRun* kernel) {
  strand_ = &strand;
  kernel_ = kernel;
  if (!kernel) before_barrier = outranking = {};
  races_.reset(kernel ? &kernel->order() : nullptr);
  forget_stray();
  outdate_caches();
}

Strand& Thread::acting() {
  Strand& strand = strand_->acting();
  if (&strand == &Strand::host() && std::exchange(may_have_joined_, false))
    HostThreads::instance().merge_exited();
  return strand;
}

void Thread::merge_with_host() {
  const Lock lock;
  strand_->merge_with_host();
}

void Thread::pass_fence() {
  if (!kernel_) may_synchronize();
  races_.pass_fence();
}

void Thread::note_stray_subscript(Range element, std::size_t index, std::size_t range) {
  constexpr int patience = 8;
  stray_ = {element, index, range, callers_line(), kernel_ ? own : Mark{0}, patience};
  epoch = &no_epoch;
}

void Thread::forget_stray() {
  stray_.reset();
  epoch = &real_epoch();
}

bool Thread::is_stray(const Access& access) {
  const Stray stray = *stray_;
  const bool is_it = holds(stray.element, access.address) && access.line == stray.line &&
                     (!kernel_ || stray.work_item == own);
  if (is_it || --stray_->patience == 0) forget_stray();
  if (!is_it) return false;

  const Lock lock;
  const Address last_valid = stray.element.begin - (stray.index - stray.range + 1) * stray.element.size();
  const Region* region = nullptr;
  for (const Address address : {last_valid, stray.element.begin, stray.element.end}) {
    if (!region && kernel_) region = kernel_->local_region_at(address);
    if (!region) region = MemoryMap::instance().find(address).region.get();
  }
  const Mark mark = (kernel_ ? own : mark_of(acting().stamp())) | static_cast<Mark>(access.line);
  report_bad_subscript(party_of(mark, access.operation.writes()), region, stray.index, stray.range);
  return true;
}

Window Thread::window_for(const Access& access, const Site& site) {
  const Epoch now = real_epoch().load(std::memory_order_relaxed);
  const auto fits = [&](const Window& window) {
    return window.epoch == now && access.address - window.begin < window.bytes_for(access.operation.writes());
  };
  Window& of_site = window_of(site);
  if (fits(of_site)) return of_site;
  Window& of_page = by_page_[(access.address >> 12 ^ access.address >> 20) % by_page_.size()];
  if (fits(of_page)) return of_site = of_page;

  const Lock lock;
  Strand& strand = acting();
  const Epoch opened_in = real_epoch();
  Opening opening =
      kernel_ ? open_in_kernel(access, own, strand, *kernel_) : open_on_host(access, *this, strand);
  opening.window.epoch = opened_in;
  if (!opening.is_faulty) of_page = opening.window;
  return of_site = opening.window;
}

void Thread::check(Address address, std::size_t bytes, Operation operation, Site& site) {
  if (kernel_ && kernel_->is_on_stack(address)) return;
  Access access{address, bytes, operation, line_at(site)};
  if (stray_ && is_stray(access)) return;
  while (access.bytes != 0) {
    const Window window = window_for(access, site);
    const std::size_t left = access.bytes;
    access.bytes = std::min(left, window.begin + window.readable_bytes - access.address);
    if (access.bytes == 0) return;
    if (window.region) {
      if (stray_) forget_stray();
      races_.check(access, window);
    }
    access.address += access.bytes;
    access.bytes = left - access.bytes;
  }
}

void Thread::check_transfer(Range range, Operation operation) {
  check(range.begin, range.size(), operation, unknown_site);
  const Lock lock;
  if (range.empty() || MemoryMap::instance().find(range.begin).region) return;
  const Stamp stamp = acting().stamp();
  if (const Task* const task = History::instance().find(stamp)) {
    MemoryMap::instance().lend(
        {range, mark_of(stamp) | static_cast<Mark>(Line::unknown), operation.writes(), task->number});
  }
}

void Thread::check_deallocation(Address address) {
  if (!kernel_ && address != 0) check(address, 1, plain_write, *__sluice_check_caller);
}

void Thread::check_free(Region& region, Mark free) {
  const Clock& clock = acting().clock;
  const History& history = History::instance();
  if (clock.first_missing() < history.tasks_begun())
    races_.check_free(region, free, mark_of(history.horizon_of(clock)));
}

}  // namespace sluice::check
