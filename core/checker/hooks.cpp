// What checked code calls. tools/compiler/instrumentation and <sycl/detail/checker_hooks.hpp> have the other
// side.
#include <cstring>
#include <thread>

#include "core/checker/host_threads.hpp"
#include "core/checker/lines.hpp"
#include "core/checker/thread.hpp"

/// std::thread's own, which is private.
void start_std_thread(std::thread* thread, void* state, void (*dependency)()) __asm__(
    "_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE");

namespace sluice::check {
namespace {

[[gnu::noinline]] void check_slowly(const void* address, Site* site, std::size_t bytes, Operation operation) {
  if (!Lock::is_held()) Thread::current().check(address_of(address), bytes, operation, *site);
}

template <std::size_t Bytes, bool Writes>
[[gnu::always_inline]] inline void check_plain(const void* address, Site* site) {
  if (Thread::cursor().settles<Bytes, Writes>(address_of(address), *site)) [[likely]]
    return;
  check_slowly(address, site, Bytes, Writes ? plain_write : plain_read);
}

KernelRun* running_kernel() { return Lock::is_held() ? nullptr : Thread::current().kernel(); }

bool is_checked_function(const void* function) {
  std::uint64_t before = 0;
  // The page before the function's may not exist.
  if (address_of(function) % 4096 >= sizeof before)
    std::memcpy(&before, static_cast<const char*>(function) - sizeof before, sizeof before);
  return before == sycl::detail::checked_function_mark;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

#define SLUICE_PLAIN_HOOKS(bytes)                                     \
  void __sluice_check_read##bytes(const void* address, Site* site) {  \
    check_plain<bytes, false>(address, site);                         \
  }                                                                   \
  void __sluice_check_write##bytes(const void* address, Site* site) { \
    check_plain<bytes, true>(address, site);                          \
  }
SLUICE_PLAIN_HOOKS(1)
SLUICE_PLAIN_HOOKS(2)
SLUICE_PLAIN_HOOKS(4)
SLUICE_PLAIN_HOOKS(8)
SLUICE_PLAIN_HOOKS(16)
#undef SLUICE_PLAIN_HOOKS

void __sluice_check_access(const void* address, Site* site, std::size_t bytes, std::uint32_t operation) {
  check_slowly(address, site, bytes, {operation});
}

void __sluice_check_deallocate(const void* address) {
  if (!Lock::is_held()) Thread::current().check_deallocation(address_of(address));
}

void __sluice_check_stray_subscript(const volatile void* element, std::size_t bytes, std::size_t index,
                                    std::size_t range) noexcept {
  Thread::current().note_stray_subscript({address_of(element), address_of(element) + bytes}, index, range);
}

// Work-items.

void __sluice_check_begin_work_item(std::size_t group, std::size_t item) noexcept {
  if (KernelRun* kernel = running_kernel()) kernel->begin_item(group, item);
}

void __sluice_check_next_work_item() noexcept { Thread::cursor().own.set(Thread::cursor().own + mark_of(1)); }

void __sluice_check_begin_phase(std::size_t items) noexcept {
  if (KernelRun* kernel = running_kernel()) kernel->order().begin_phase(items);
}

void __sluice_check_lend(const void* memory, std::size_t bytes) noexcept {
  if (KernelRun* kernel = running_kernel()) kernel->lend({static_cast<const std::byte*>(memory), bytes});
}

void __sluice_check_work_group_memory(const void* memory, std::size_t bytes) {
  if (KernelRun* kernel = running_kernel())
    kernel->add_group_memory({address_of(memory), address_of(memory) + bytes}, callers_line());
}

// Synchronization.

void __sluice_check_fence() {
  if (!Lock::is_held()) Thread::current().pass_fence();
}

/// Before a call, or with null before an atomic operation that is not relaxed.
void __sluice_check_may_synchronize(const void* callee) {
  if (is_checked_function(callee) || Lock::is_held()) return;
  if (Thread& thread = Thread::current(); !thread.kernel()) thread.may_synchronize();
}

/// The same inside a std::shared_ptr.
void __sluice_check_count_reference(const void* callee, const Site* site) {
  if (site->calls_sycl == 0) __sluice_check_may_synchronize(callee);
}

void __sluice_check_start_thread(std::thread* thread, void* state, void (*dependency)()) {
  // The new thread waits for the lock before it looks for its strand.
  const Lock lock;
  Strand& parent = Thread::current().acting();
  start_std_thread(thread, state, dependency);
  HostThreads::instance().add(thread->native_handle(), parent);
}

void __sluice_check_join_thread(std::thread* thread) {
  const pthread_t id = thread->native_handle();
  const StrandRef strand = [&] {
    const Lock lock;
    return HostThreads::instance().find(id);
  }();
  thread->join();
  const Lock lock;
  HostThreads::instance().join(id, strand, Thread::current().acting());
}
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace sluice::check
