#include <sycl/detail/host_execution.hpp>

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "backends/tbb/fiber_ring.hpp"
#include "backends/tbb/group_memory.hpp"
#include "backends/tbb/host_launch.hpp"
#include "backends/tbb/kernel_frame.hpp"
#include "backends/tbb/spread.hpp"
#include "support/sanitizers.hpp"

namespace sluice {
namespace {

using sycl::detail::host_job;

/// The headers pass on the shape that they were given.
const backend::HostLaunch& launch_of(const host_job& job) {
  return static_cast<const backend::HostLaunch&>(job.shape);
}

void run_span(const host_job& job, void* partials, const sycl::detail::host_span& span) {
  const sycl::detail::host_code* const code = launch_of(job).code;
  code != nullptr ? code->run(&job, partials, &span) : job.run(job, partials, span);
}

/// How many of the job's units go to one thread at least: a vector of a range's work-items, or a work-group.
std::size_t grain_of(const host_job& job) {
  const sycl::detail::host_code* const code = launch_of(job).code;
  return code != nullptr && job.shape.local[0] == 0 ? code->traits.lanes : 1;
}

/// Bytes that are aligned for any SYCL type. Growing loses them.
class Scratch {
 public:
  std::byte* reserve(std::size_t bytes) {
    if (bytes > blocks_.size() * sizeof(Block)) blocks_ = std::vector<Block>(bytes / sizeof(Block) + 1);
    return reinterpret_cast<std::byte*>(blocks_.data());
  }
  std::span<const std::byte> bytes() const { return std::as_bytes(std::span(blocks_)); }

 private:
  struct alignas(128) Block {};
  std::vector<Block> blocks_;
};

/// What a thread needs to run work-groups, kept from one kernel to the next.
struct Workspace final : backend::FiberRing::Body {
  void run_member(std::size_t item) override {
    if (watcher) watcher->fiber_begins(__builtin_frame_address(0));
    run_span(*job, partials, {group, group + 1, item});
  }

  backend::FiberRing ring;
  const host_job* job = nullptr;
  void* partials = nullptr;
  backend::KernelWatcher* watcher = nullptr;
  std::size_t group = 0;
  Scratch local_memory;
  Scratch frames;
  backend::GroupMemory group_memory;
  /// While work-items are tracked: the one that runs on the thread's own stack, or else nothing.
  std::optional<std::size_t> tracked_item;
  /// By the ring's team round and by lane, for the same reason as the slots.
  std::array<std::array<std::uint32_t, 32>, 2> shuffled{};
  /// A collective's result is read after its barrier, when the first work-items are in the next one.
  std::array<Scratch, 2> slots;
  /// One more than the ring's round in which a slot was last asked for.
  std::size_t slot_asked = 0;
};

thread_local Workspace* active_workspace = nullptr;

/// Makes a workspace the thread's active one. Leases nest, for a kernel that waits for other TBB work.
class WorkspaceLease {
 public:
  WorkspaceLease(const host_job& job, void* partials)
      : workspace_(static_cast<Workspace*>(pthread_getspecific(spare()))) {
    pthread_setspecific(spare(), nullptr);
    if (!workspace_) workspace_ = std::make_unique<Workspace>();
    workspace_->job = &job;
    workspace_->partials = partials;
    workspace_->watcher = launch_of(job).watcher;
    workspace_->tracked_item.reset();
    workspace_->group_memory.clear();
    const sycl::detail::host_code* const code = launch_of(job).code;
    const std::size_t below = code != nullptr ? code->traits.group_variable_bytes : 0;
    sycl::detail::host_local_memory =
        workspace_->local_memory.reserve(below + job.shape.local_memory_bytes) + below;
    sycl::detail::host_sub_group_size = launch_of(job).sub_group_size;
    active_workspace = workspace_.get();
    if (has_address_sanitizer()) poison_red_zones(launch_of(job));
  }
  WorkspaceLease(const WorkspaceLease&) = delete;
  WorkspaceLease& operator=(const WorkspaceLease&) = delete;

  ~WorkspaceLease() {
    if (has_address_sanitizer())
      __asan_unpoison_memory_region(sycl::detail::host_local_memory,
                                    workspace_->job->shape.local_memory_bytes);
    active_workspace = outer_;
    sycl::detail::host_local_memory = outer_local_memory_;
    sycl::detail::host_sub_group_size = outer_sub_group_size_;
    if (pthread_getspecific(spare()) == nullptr) pthread_setspecific(spare(), workspace_.release());
  }

 private:
  static void poison_red_zones(const backend::HostLaunch& launch) {
    if (launch.guarded_slots.empty()) return;
    __asan_poison_memory_region(sycl::detail::host_local_memory, launch.local_memory_bytes);
    for (const backend::LocalSlot& slot : launch.guarded_slots)
      __asan_unpoison_memory_region(slot.begin_in(sycl::detail::host_local_memory), slot.bytes);
  }

  /// Unlike a thread_local object, this outlasts `main`, after which static objects may still run kernels.
  static pthread_key_t spare() {
    static const pthread_key_t key = [] {
      pthread_key_t made{};
      pthread_key_create(&made, [](void* workspace) { delete static_cast<Workspace*>(workspace); });
      return made;
    }();
    return key;
  }

  std::unique_ptr<Workspace> workspace_;
  Workspace* outer_ = active_workspace;
  std::byte* outer_local_memory_ = sycl::detail::host_local_memory;
  std::uint32_t outer_sub_group_size_ = sycl::detail::host_sub_group_size;
};

std::exception_ptr close_ring(Workspace& workspace) {
  std::exception_ptr failure = workspace.ring.is_open() ? workspace.ring.close() : nullptr;
  workspace.slot_asked = 0;
  return failure;
}

std::size_t items_per_group(const host_job& job) {
  std::size_t items = 1;
  for (int d = 0; d < job.shape.dimensions; ++d) items *= job.shape.local[d];
  return items;
}

/// Some kernels count on the order in which a GPU starts work-groups. Where sluice-c++ has not looked for
/// them, local memory is the sign of a kernel that was written for a GPU.
backend::Order order_of(const host_job& job) {
  const backend::HostLaunch& launch = launch_of(job);
  const bool may_wait = launch.is_vector_code()
                            ? launch.local[0] != 0 && launch.code->traits.watches_other_groups != 0
                            : launch.local_memory_bytes != 0;
  return may_wait ? backend::Order::ascending : backend::Order::by_thread;
}

void open_ring(Workspace& workspace, std::size_t group, std::size_t item) {
  workspace.group = group;
  workspace.ring.open(workspace, item + 1, items_per_group(*workspace.job));
}

[[gnu::noinline]] void open_ring_and_yield(Workspace& workspace, std::size_t group, std::size_t item) {
  open_ring(workspace, group, item);
  workspace.ring.yield();
}

void suspend_in_group(Workspace& workspace, std::size_t group, std::size_t item) {
  if (workspace.ring.is_open()) [[likely]]
    return workspace.ring.yield();
  open_ring_and_yield(workspace, group, item);
}

template <class Suspend>
[[gnu::noinline]] void suspend_watched(Workspace& workspace, backend::KernelWatcher::Barrier barrier,
                                       Suspend suspend) {
  workspace.watcher->pass(barrier, [](void* state) { (*static_cast<Suspend*>(state))(); }, &suspend);
}

/// Gives one thread all the units, in order.
class WholeSource final : public backend::ChunkSource {
 public:
  explicit WholeSource(std::size_t units) : left_({0, units}) {}
  std::optional<backend::Chunk> next() override { return std::exchange(left_, std::nullopt); }

 private:
  std::optional<backend::Chunk> left_;
};

void run_chunks(const host_job& job, void* partials, backend::ChunkSource& source) {
  const std::size_t grain = grain_of(job);
  while (const auto chunk = source.next())
    run_span(job, partials, {chunk->begin * grain, std::min(chunk->end * grain, job.units)});
}

std::atomic<bool> tracks_work_items = false;

/// The fibers of a device pass are for debugging, and their queries cannot ask for tracking.
bool needs_tracking(const host_job& job) {
  const backend::HostLaunch& launch = launch_of(job);
  return job.may_use_fibers && !launch.is_vector_code() &&
         (launch.code != nullptr || tracks_work_items.load(std::memory_order_relaxed));
}

void run_tracked(Workspace& workspace, backend::ChunkSource& source) {
  const std::size_t items = items_per_group(*workspace.job);
  while (const auto chunk = source.next()) {
    for (workspace.group = chunk->begin; workspace.group != chunk->end; ++workspace.group) {
      // At a first barrier, the ring takes over the work-items that are left.
      for (std::size_t item = 0; item != items && !workspace.ring.is_open(); ++item) {
        workspace.tracked_item = item;
        workspace.run_member(item);
      }
      sycl::detail::finish_work_group();
    }
  }
}

void run_work_groups(const host_job& job, void* partials, backend::ChunkSource& source) {
  const WorkspaceLease lease(job, partials);
  std::exception_ptr failure;
  try {
    // Stacks take long to make: a thread that had claimed its groups first would be overtaken meanwhile.
    if (job.may_use_fibers && !launch_of(job).is_vector_code() && order_of(job) == backend::Order::ascending)
      active_workspace->ring.reserve(items_per_group(job) - 1);
    return needs_tracking(job) ? run_tracked(*active_workspace, source) : run_chunks(job, partials, source);
  } catch (...) {
    failure = std::current_exception();
  }
  // The rest of the group runs on, outside the handler: fibers share the thread's exception state.
  close_ring(*active_workspace);
  std::rethrow_exception(failure);
}

bool is_local(const void* pointer) {
  return active_workspace != nullptr && (backend::holds(active_workspace->local_memory.bytes(), pointer) ||
                                         active_workspace->group_memory.holds(pointer));
}

bool is_variable(const backend::KernelFrame& frame, const void* pointer) {
  const void* const fiber_top = active_workspace ? active_workspace->ring.running_stack_top() : nullptr;
  const std::span stack(static_cast<const std::byte*>(__builtin_frame_address(0)),
                        static_cast<const std::byte*>(fiber_top ? fiber_top : frame.stack_top));
  return backend::holds(stack, pointer) || backend::holds(frame.launch.closure, pointer) ||
         (active_workspace != nullptr && backend::holds(active_workspace->frames.bytes(), pointer)) ||
         is_on_fake_stack(pointer);
}

}  // namespace

class JobLoop final : public backend::SpreadLoop {
 public:
  explicit JobLoop(const host_job& job) : job_(job) {}

  void work(backend::ChunkSource& source) override;

  void work_with(void* partials, backend::ChunkSource& source) {
    const backend::KernelFrame frame(launch_of(job_));
    backend::KernelWatcher* const watcher = launch_of(job_).watcher;
    if (watcher) watcher->work_items_begin();
    (job_.shape.local[0] == 0 ? run_chunks : run_work_groups)(job_, partials, source);
    if (watcher) watcher->work_items_end();
    if (job_.merge == nullptr) return;
    const std::scoped_lock lock(merging_);
    const Handover handover;
    job_.merge(job_, partials);
  }

 private:
  const host_job& job_;
  std::mutex merging_;
};

}  // namespace sluice

class sycl::detail::host_participant {
 public:
  sluice::JobLoop& loop;
  sluice::backend::ChunkSource& source;
};

void sluice::JobLoop::work(backend::ChunkSource& source) {
  const Handover handover;
  if (job_.with_partials == nullptr) return work_with(nullptr, source);
  sycl::detail::host_participant participant{*this, source};
  job_.with_partials(job_, participant);
}

namespace sycl::detail {

__thread std::byte* host_local_memory = nullptr;
__thread std::uint32_t host_sub_group_size = 1;

void run_host_job(const host_job& job) {
  const sluice::Handover handover;
  sluice::JobLoop loop(job);
  const std::size_t grain = sluice::grain_of(job);
  const std::size_t units = (job.units + grain - 1) / grain;
  if (sluice::launch_of(job).watcher && units != 0) {
    sluice::WholeSource source(units);
    return loop.work(source);
  }
  sluice::backend::spread(loop, units, std::atomic_ref(job.unit_cost), sluice::order_of(job));
}

void take_part(host_participant& participant, void* partials) {
  participant.loop.work_with(partials, participant.source);
}

void suspend_work_item(std::size_t group, std::size_t item) {
  sluice::Workspace& workspace = *sluice::active_workspace;
  if (!workspace.watcher) [[likely]]
    return suspend_in_group(workspace, group, item);
  suspend_watched(workspace, sluice::backend::KernelWatcher::Barrier::work_group,
                  [&workspace, group, item] { suspend_in_group(workspace, group, item); });
}

void join_sub_group(std::size_t group, std::size_t item) {
  if (!sluice::active_workspace->ring.is_open()) open_ring(*sluice::active_workspace, group, item);
}

std::uint32_t suspend_in_sub_group(std::uint32_t word, std::uint32_t lane) noexcept {
  sluice::backend::FiberRing& ring = sluice::active_workspace->ring;
  auto& words = sluice::active_workspace->shuffled[ring.team_round() % 2];
  words[ring.running_index() % host_sub_group_size] = word;
  const auto suspend = [&ring] { ring.yield_in_team(host_sub_group_size); };
  if (sluice::active_workspace->watcher) [[unlikely]] {
    suspend_watched(*sluice::active_workspace, sluice::backend::KernelWatcher::Barrier::sub_group, suspend);
  } else {
    suspend();
  }
  return words[lane % host_sub_group_size];
}

void* work_group_frames(std::size_t bytes, std::size_t alignment) {
  std::size_t room = bytes + alignment;
  void* frames = sluice::active_workspace->frames.reserve(room);
  return std::align(alignment, bytes, frames, room);
}

void finish_work_group() {
  if (const std::exception_ptr failure = close_ring(*sluice::active_workspace))
    std::rethrow_exception(failure);
}

const void* running_work_item() noexcept {
  const void* fiber = sluice::active_workspace ? sluice::active_workspace->ring.running_fiber() : nullptr;
  return fiber ? fiber : &sluice::active_workspace;
}

work_item_tracking::work_item_tracking() noexcept { sluice::tracks_work_items = true; }

tracked_work_item get_tracked_work_item() noexcept {
  const sluice::Workspace* const workspace = sluice::active_workspace;
  if (workspace == nullptr || !workspace->tracked_item) return {};
  // Only the loop over a whole work-group reads it.
  static thread_local bool synchronized = false;
  return {
      &workspace->job->shape, workspace->group,
      workspace->ring.running_fiber() != nullptr ? workspace->ring.running_index() : *workspace->tracked_item,
      sluice::items_per_group(*workspace->job), &synchronized};
}

void* allocate_for_work_group(std::size_t group, std::size_t bytes, std::size_t alignment) {
  return sluice::active_workspace->group_memory.allocate(group, bytes, alignment);
}

void* work_group_variable(const void* variable, std::size_t bytes, std::size_t alignment) {
  if (sluice::active_workspace == nullptr)
    fail_work_item("a work_group_static is used outside a kernel with work-groups");
  return sluice::active_workspace->group_memory.instance_of(variable, bytes, alignment);
}

bool may_lie_in(access::address_space space, const void* pointer) noexcept {
  using enum access::address_space;
  const sluice::backend::KernelFrame* const frame = sluice::backend::KernelFrame::innermost();
  if (frame == nullptr || space == generic_space) return true;
  if (sluice::is_local(pointer)) return space == local_space;
  // There the stack has the work-group's variables too, and private_memory is on the heap.
  const bool is_hierarchical = frame->launch.local[0] != 0 && !sluice::active_workspace->job->may_use_fibers;
  if (sluice::is_variable(*frame, pointer))
    return space == private_space || (space == local_space && is_hierarchical);
  return space != local_space && (space != private_space || is_hierarchical);
}

collective_slot get_collective_slot(std::size_t bytes) {
  sluice::Workspace& workspace = *sluice::active_workspace;
  const std::size_t round = workspace.ring.round();
  const collective_slot slot{workspace.slots[round % 2].reserve(bytes),
                             std::exchange(workspace.slot_asked, round + 1) != round + 1};
  if (workspace.watcher) workspace.watcher->lend({static_cast<std::byte*>(slot.bytes), bytes});
  return slot;
}

}  // namespace sycl::detail
