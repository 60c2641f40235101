// What the runtime calls.
#include "core/runtime/checker.hpp"

#include <unordered_map>

#include "backends/handles.hpp"
#include "core/checker/buffer_order.hpp"
#include "core/checker/lines.hpp"
#include "core/checker/memory_map.hpp"
#include "core/checker/pacer.hpp"
#include "core/checker/runtime.hpp"
#include "core/checker/thread.hpp"
#include "support/per_process.hpp"

namespace sluice::check {
namespace {

using graph::Command;

StrandRef strand_of(const Command& command) { return std::static_pointer_cast<Strand>(command.notes()); }

struct QueueNotes final : Checker::Notes {
  Frontier all;
  /// What its next command follows.
  StrandRef last;
};

struct Buffer {
  BufferOrder order;
  /// Null for an image, and for a buffer in memory that has a region already.
  std::shared_ptr<Region> region;
};

Region::Kind kind_of(backend::UsmKind kind) {
  if (kind == backend::UsmKind::device) return Region::Kind::device_usm;
  return kind == backend::UsmKind::shared ? Region::Kind::shared_usm : Region::Kind::host_usm;
}

class SyclChecker final : public Checker {
 public:
  Turn take_turn() override { return Turn(per_process<std::recursive_mutex>()); }

  void submitted(Command& command, const Order& order) override {
    const auto strand = std::make_shared<Strand>();
    strand->name = std::make_shared<CommandName>(
        CommandName{runtime->label_of(command), {}, command.kind(), line_at(command.where())});
    strand->is_stalled = command.route() == graph::Route::held;
    runtime->attach(command, strand);

    const Lock lock;
    Thread& thread = Thread::current();
    thread.acting().hand_over_to(*strand);
    // A host task cannot wait for a command that follows it.
    const bool was_stalled = std::exchange(thread.strand().is_stalled, true);
    add_edges(strand, order);
    thread.strand().is_stalled = was_stalled;
  }

  void let_run(Command& command) override {
    if (const StrandRef strand = strand_of(command)) pacer_.wait_for(*strand);
  }

  void run(Command& command, backend::Stream* stream) override {
    const StrandRef strand = strand_of(command);
    if (!strand || stream) return command.work()->run(stream);
    begin(command, *strand);
    if (command.kind() != graph::CommandKind::copy && command.kind() != graph::CommandKind::fill)
      discard_for_no_init(*strand);
    Thread& thread = Thread::current();
    const Thread::Role role(thread, *strand);
    const Pacer::Running running(pacer_, thread);
    command.work()->run(nullptr);
  }

  void destroy(Command& command, graph::Work& work) override {
    const StrandRef strand = strand_of(command);
    if (!strand) return runtime->destroy(work, command);
    begin(command, *strand);
    const Thread::Role role(Thread::current(), *strand);
    runtime->destroy(work, command);
  }

  void ended(Command& command) override {
    const StrandRef strand = strand_of(command);
    if (!strand) return;
    const Lock lock;
    strand->end();
    Lock::notify_all();
  }

  void released(Command& command) override {
    const Lock lock;
    if (const StrandRef strand = strand_of(command)) Thread::current().acting().hand_over_to(*strand);
  }

  void waited_for(Command& command) override {
    const Lock lock;
    if (const StrandRef strand = strand_of(command)) Thread::current().acting().learn_from({&strand, 1});
  }

  void waited_for_queue(const std::shared_ptr<Notes>& queue) override {
    const Lock lock;
    if (queue) static_cast<const QueueNotes&>(*queue).all.teach(Thread::current().acting());
  }

  void waited_for_memory(graph::MemoryId memory) override {
    const Lock lock;
    buffers_[memory].order.teach(Thread::current().acting());
  }

  void waited_for_all() override {
    const Lock lock;
    Thread::current().acting().clock.add_all_below(History::instance().tasks_begun());
  }

  void synchronize() override { Thread::current().may_synchronize(); }

  void memory_created(const memory::Record& record, bool initialized) override {
    if (record.image()) return;
    const Lock lock;
    const std::shared_ptr<Region> region = MemoryMap::instance().add_buffer(record);
    if (region && !initialized) region->discard({0, record.bytes()});
    buffers_[record.id()].region = region;
  }

  void memory_destroyed(graph::MemoryId memory) override {
    const Lock lock;
    const auto buffer = buffers_.extract(memory);
    if (buffer && buffer.mapped().region) MemoryMap::instance().remove_buffer(*buffer.mapped().region);
  }

  std::byte* allocate_usm(backend::UsmKind kind, std::size_t bytes, std::size_t alignment) override {
    const Lock lock;
    const auto region = MemoryMap::instance().allocate_usm(kind_of(kind), bytes, alignment, callers_line());
    if (region && kind == backend::UsmKind::device) region->discard({0, bytes});
    return region ? reinterpret_cast<std::byte*>(region->range.begin) : nullptr;
  }

  bool free_usm(const std::byte* begin, Freeing freeing) override {
    const Lock lock;
    const std::shared_ptr<Region> region = MemoryMap::instance().find(address_of(begin)).region;
    if (!region || !region->is_usm()) return false;
    Thread& thread = Thread::current();
    const Mark free = mark_of(thread.acting().stamp()) | static_cast<Mark>(callers_line());
    if (freeing == Freeing::by_application) thread.check_free(*region, free);
    MemoryMap::instance().free_usm(*region, free);
    return true;
  }

  void reuse_usm(std::span<const std::byte> block) override {
    const Lock lock;
    const Address begin = address_of(block.data());
    if (const std::shared_ptr<Region> region = MemoryMap::instance().find(begin).region)
      region->shadow.forget(region->offsets_of(begin, block.size()));
  }

  graph::SourceLocation caller() override { return location_of(callers_line()); }

  void run_kernel(sycl::detail::kernel_form form, backend::HostLaunch& launch,
                  const std::function<void()>& run) override {
    Thread& thread = Thread::current();
    if (!thread.strand().name) return run();
    std::optional<KernelRun> kernel;
    {
      Lock lock;
      while (!History::instance().can_begin_kernel()) lock.wait_for(std::chrono::seconds(1));
      // The launch's own facts lie in the frame above.
      kernel.emplace(thread, thread.strand(), form, launch,
                     Range{thread.stack().begin, address_of(&launch + 1)});
    }
    launch.watcher = &*kernel;
    const Thread::Role role(thread, thread.strand(), &*kernel);
    run();
  }

  void check(const backend::Copy& copy) override {
    for (std::size_t row = 0; row != copy.rows; ++row) {
      check_transfer(copy.from, row * copy.from_pitch, copy.row_bytes, plain_read);
      check_transfer(copy.to, row * copy.to_pitch, copy.row_bytes, plain_write);
    }
  }

  void check(const backend::Fill& fill) override { check_transfer(fill.to, 0, fill.bytes, plain_write); }

 private:
  static void check_transfer(const backend::Address& base, std::size_t offset, std::size_t bytes,
                             Operation operation) {
    Thread& thread = Thread::current();
    if (!thread.strand().name) return;
    const Address begin = address_of(backend::pointer_to(base)) + offset;
    thread.check_transfer({begin, begin + bytes}, operation);
  }

  static void begin(const Command& command, Strand& strand) {
    const Lock lock;
    strand.name->id = command.id();
    strand.begin();
  }

  void add_edges(const StrandRef& strand, const Order& order) {
    const auto follow = [&](const Command* earlier) {
      if (const StrandRef predecessor = earlier ? strand_of(*earlier) : nullptr) strand->follow(predecessor);
    };
    follow(order.follows);
    for (const graph::CommandRef& dependency : order.dependencies) follow(dependency.get());

    for (const memory::Requirement& each : order.requirements)
      buffers_[each.record->id()].order.precede(*strand, each.extent, each.writes());
    for (const memory::Requirement& each : order.requirements) {
      buffers_[each.record->id()].order.add(strand, each.extent, each.writes());
      strand->claims.push_back(
          {each.record->id(), address_of(each.record->host_data()), each.box, each.mode});
    }

    if (!order.queue) return;
    if (!*order.queue) *order.queue = std::make_shared<QueueNotes>();
    auto& queue = static_cast<QueueNotes&>(**order.queue);
    if (queue.last) strand->follow(queue.last);
    if (order.queue_order == QueueOrder::barrier) std::exchange(queue.all, {}).precede(*strand);
    if (order.queue_order != QueueOrder::none) queue.last = strand;
    queue.all.add(strand);
  }

  /// Another accessor of the same command that needs the content keeps it.
  void discard_for_no_init(const Strand& command) {
    const Lock lock;
    for (const Claim& claim : command.claims) {
      const auto keeps = [&](const Claim& other) {
        return other.memory == claim.memory && other.mode != graph::AccessMode::discard &&
               other.box.bounds().overlaps(claim.box.bounds());
      };
      if (claim.mode != graph::AccessMode::discard || std::ranges::any_of(command.claims, keeps)) continue;
      const std::shared_ptr<Region>& region = buffers_[claim.memory].region;
      if (!region) continue;
      for (const Range offsets : runtime->ranges_of(claim.box)) region->discard(offsets);
    }
  }

  Pacer pacer_;
  std::unordered_map<graph::MemoryId, Buffer> buffers_;
};

[[gnu::constructor]] void install() {
  Lock::hold_across_fork();
  runtime = &install_checker(*new SyclChecker);
}

}  // namespace
}  // namespace sluice::check
