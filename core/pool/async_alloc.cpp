// The commands that allocate from a memory pool and free to it. The memory is taken at submission, so that
// its address is known; it is given back when the command that frees it ends.

#include <algorithm>
#include <unordered_map>

#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>

#include "core/pool/memory_pool_impl.hpp"
#include "core/queue/command_group.hpp"
#include "core/runtime/checker.hpp"
#include "core/runtime/errors.hpp"

namespace sycl::detail {
namespace {

using ext::oneapi::experimental::node_type;

/// A block, from its allocation until the command that frees it has ended.
class pool_lease {
 public:
  pool_lease(std::shared_ptr<memory_pool_impl> pool, const pool_block& block)
      : pool_(std::move(pool)), block_(block) {}
  pool_lease(const pool_lease&) = delete;
  pool_lease& operator=(const pool_lease&) = delete;
  ~pool_lease() { pool_->end_free(block_, freed_by_); }

  void begin_free(const pending_free& by) {
    freed_by_ = by;
    pool_->begin_free(block_, freed_by_);
  }

 private:
  const std::shared_ptr<memory_pool_impl> pool_;
  const pool_block block_;
  pending_free freed_by_;
};

/// The leases that no command frees yet.
struct open_leases {
  static open_leases& instance() {
    static auto& all = *new open_leases;
    return all;
  }

  std::mutex mutex;
  std::unordered_map<const void*, std::shared_ptr<pool_lease>> by_address;
};

class async_malloc_work final : public sluice::graph::Work {
 public:
  explicit async_malloc_work(std::exception_ptr refusal) : refusal_(std::move(refusal)) {}
  void run(sluice::backend::Stream*) override {
    if (refusal_) std::rethrow_exception(refusal_);
  }
  void describe(sluice::graph::Description& description) const override { description.name = "async_malloc"; }

 private:
  std::exception_ptr refusal_;
};

/// In a recorded graph it lasts as long as the graph, and so every replay has the memory.
class async_free_work final : public sluice::graph::Work {
 public:
  explicit async_free_work(std::shared_ptr<pool_lease> lease) : lease_(std::move(lease)) {}
  void run(sluice::backend::Stream*) override {}
  void describe(sluice::graph::Description& description) const override { description.name = "async_free"; }

 private:
  std::shared_ptr<pool_lease> lease_;
};

void* allocate_in(handler& cgh, std::size_t bytes, const std::shared_ptr<memory_pool_impl>& pool) {
  command_group& group = command_group::of(cgh);
  const queue_impl& queue = group.queue();
  if (impl_access::impl(pool->place().ctx) != queue.context() ||
      (pool->kind() != usm::alloc::host && impl_access::impl(pool->place().dev) != &queue.device()))
    fail(errc::invalid, "the memory pool is of another context or device than the queue");

  // A recorded command runs at times that nobody knows yet.
  const auto follows = [&, is_recorded = queue.recording() != nullptr](const pending_free& earlier) {
    return !is_recorded &&
           (earlier.in_order_on == &queue.errors() ||
            std::ranges::count(group.dependencies(), earlier.command, &sluice::graph::CommandRef::get) != 0);
  };
  const std::optional<pool_block> block = bytes == 0 ? std::nullopt : pool->allocate(bytes, follows);
  if (block) {
    if (sluice::Checker* checker = sluice::checker()) checker->reuse_usm({block->begin, block->bytes});
    auto lease = std::make_shared<pool_lease>(pool, *block);
    const std::lock_guard lock(open_leases::instance().mutex);
    open_leases::instance().by_address.emplace(block->begin, std::move(lease));
  }
  if (block && pool->zeroes()) {
    cgh.memset(block->begin, 0, bytes);
    return block->begin;
  }
  std::exception_ptr refusal;
  if (!block && bytes != 0) {
    refusal = std::make_exception_ptr(exception(
        errc::memory_allocation, fmt::format("a memory pool that has {} bytes in use cannot give {} more",
                                             pool->current_usage().used, bytes)));
  }
  group.set_operation(command_group::marker{node_type::async_malloc})
      .emplace_work<async_malloc_work>(refusal);
  return block ? block->begin : nullptr;
}

void free_in(command_group& group, const void* pointer) {
  if (!pointer) return void(group.set_operation(command_group::marker{node_type::async_free}));
  open_leases& open = open_leases::instance();
  std::unique_lock lock(open.mutex);
  const auto found = open.by_address.find(pointer);
  if (found == open.by_address.end())
    fail(errc::invalid, "async_free: {} is not from async_malloc, or has been freed already", pointer);
  const std::shared_ptr<pool_lease> lease = found->second;
  lock.unlock();

  // Until then the group may still be refused, and the memory stays the application's.
  const auto on_submitted = [&open, &queue = group.queue(), pointer,
                             lease](const sluice::graph::Command& command) {
    {
      const std::lock_guard again(open.mutex);
      if (open.by_address.erase(pointer) == 0) return;
    }
    const bool is_live = !command.recorded();
    lease->begin_free(
        {is_live ? &command : nullptr, is_live && queue.in_order() ? &queue.errors() : nullptr});
  };
  group.set_operation(command_group::marker{node_type::async_free, std::nullopt, on_submitted})
      .emplace_work<async_free_work>(lease);
}

}  // namespace
}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

void* async_malloc(sycl::detail::command_target target, usm::alloc kind, std::size_t bytes) {
  void* memory = nullptr;
  target.add([&](handler& group) {
    const sycl::detail::queue_impl& queue = sycl::detail::command_group::of(group).queue();
    const sycl::detail::usm_place place(queue.device().handle(), queue.context()->handle());
    memory =
        sycl::detail::allocate_in(group, bytes, sycl::detail::memory_pool_impl::default_for(place, kind));
  });
  return memory;
}

void* async_malloc_from_pool(sycl::detail::command_target target, std::size_t bytes,
                             const memory_pool& pool) {
  void* memory = nullptr;
  target.add([&](handler& group) {
    memory = sycl::detail::allocate_in(group, bytes, sycl::detail::impl_access::impl(pool));
  });
  return memory;
}

void async_free(sycl::detail::command_target target, void* pointer) {
  target.add([&](handler& group) { sycl::detail::free_in(sycl::detail::command_group::of(group), pointer); });
}

}  // namespace sycl::ext::oneapi::experimental
