#pragma once

#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <variant>
#include <vector>

#include <sycl/ext/oneapi/experimental/graph.hpp>
#include <sycl/handler.hpp>

#include "backends/tbb/host_launch.hpp"
#include "core/queue/closure.hpp"
#include "core/queue/queue_impl.hpp"

namespace sycl::detail {

/// One accessor that a command group has required.
struct declared_access {
  access_core core;
  /// The buffer may be destroyed inside the command group.
  std::shared_ptr<memory_object> object;
  target where;
  /// Where the accessor was constructed, if that was in a frame of the command group's function.
  const void* dead_address = nullptr;
};

/// An argument from set_arg. A memory argument names one of the group's accesses.
struct kernel_argument {
  struct unset {};
  struct memory {
    std::size_t access;
  };
  using bytes = boost::container::small_vector<std::byte, 16>;

  std::variant<unset, bytes, sluice::backend::PointerArgument, memory, sluice::backend::LocalArgument,
               sluice::backend::Sampler>
      value;
};

/// What a closure's type says of its members.
enum class reference_members { none, possible };

/// What is behind a handler: collects a command group's requirements and its one operation, and then makes
/// them a command.
class command_group {
 public:
  struct cpp_kernel {
    const kernel_type* type;
    launch_shape shape;
  };
  struct kernel_object {
    kernel object;
    launch_shape shape;
  };
  struct host_callable {
    host_work kind;
    host_function call;
  };
  struct replay {
    std::shared_ptr<replayable> graph;
  };

  /// An operation that does nothing on a device, and has only its place among the queue's commands.
  struct marker {
    ext::oneapi::experimental::node_type type;
    /// Absent unless it is a barrier.
    std::optional<barrier_scope> barrier = std::nullopt;
    /// Called once the command has been submitted or recorded. It may have ended by then.
    std::function<void(const sluice::graph::Command&)> on_submitted = nullptr;
  };

  command_group(queue_impl& queue, sluice::graph::SourceLocation where) : queue_(queue), where_(where) {}
  command_group(const command_group&) = delete;
  command_group& operator=(const command_group&) = delete;

  static command_group& of(const handler& group) { return *group.impl_; }

  /// Runs the application's function on a handler for this group.
  void record(void (*call)(void* function, handler& group), void* function);
  /// If this throws, nothing has been enqueued.
  sluice::graph::CommandRef submit();

  queue_impl& queue() const { return queue_; }
  bundle_binding& binding() { return binding_; }

  /// Returns the access's index. Requiring an accessor again changes nothing.
  std::size_t require(const access_request& request, const void* address, source_location where);
  std::size_t require(const access_request& request) {
    return require(request, nullptr, {where_.file, where_.line});
  }
  /// The access that `accessor` is a copy of, or null.
  const declared_access* find_access(const access_core& accessor) const {
    if (access_index_) return find_indexed_access(accessor);
    for (const declared_access& each : accesses_) {
      if (each.core.identity == accessor.identity && each.core.object == accessor.object) return &each;
    }
    return nullptr;
  }
  std::size_t index_of(const declared_access& access) const {
    return static_cast<std::size_t>(&access - accesses_.data());
  }
  std::span<const declared_access> accesses() const { return {accesses_.data(), accesses_.size()}; }
  /// In the order of accesses().
  std::span<sluice::memory::Requirement> requirements() {
    return {requirements_.data(), requirements_.size()};
  }

  void depend_on(sluice::graph::Command& command) { dependencies_.emplace_back(command); }
  std::span<const sluice::graph::CommandRef> dependencies() const {
    return {dependencies_.data(), dependencies_.size()};
  }

  /// Has submit() follow this group with another, whose command it returns instead.
  void follow_with(std::function<void(handler&)> sequel) { sequels_.push_back(std::move(sequel)); }

  /// Returns the offset of that much more local memory.
  std::size_t add_local_memory(std::size_t bytes, std::size_t alignment);
  kernel_argument& argument(int index);
  std::span<const kernel_argument> arguments() const { return {arguments_.data(), arguments_.size()}; }

  /// Makes the group's one command; errc::invalid for a second. The caller gives it work and a route.
  sluice::graph::Command& begin_operation(sluice::graph::CommandKind kind);

  // Operations that become work only in submit(), since more of the group may follow them. The caller
  // constructs the closure where these two say, and then commits it.
  void* set_operation(cpp_kernel kernel, const closure_type& closure);
  void* set_operation(const host_callable& callable, const closure_type& closure);
  void commit_closure(reference_members references) noexcept {
    closure_.emplace(reserved_);
    references_ = references;
  }
  void set_operation(kernel_object kernel);
  void set_operation(replay graph);
  /// The caller may give the command work, which ends with it.
  sluice::graph::Command& set_operation(marker point);
  /// Null for any other operation.
  const marker* as_marker() const { return std::get_if<marker>(&operation_); }

 private:
  const declared_access* find_indexed_access(const access_core& accessor) const;
  void index_accesses();

  void* reserve(sluice::graph::CommandKind kind, std::size_t work_bytes, const closure_type& closure);
  void finish(std::monostate);
  void finish(cpp_kernel& kernel);
  void finish(kernel_object& kernel);
  void finish(host_callable& callable);
  void finish(replay&) {}
  void finish(marker&);
  std::size_t add_guarded_slot(std::size_t bytes, std::size_t alignment);
  void check_local_memory(std::size_t bytes) const;
  void check_alignment() const;
  void submit_sequels();

  /// Constructs the work in the room before the closure.
  template <class Work, class... Arguments>
  void set_closure_work(Arguments&&... arguments) {
    command_->set_work(*new (work_room_)
                           Work(std::move(closure_).value(), std::forward<Arguments>(arguments)...));
  }

  queue_impl& queue_;
  const sluice::graph::SourceLocation where_;
  /// Frames of the application's function lie below this address.
  const void* stack_top_ = nullptr;

  boost::container::small_vector<declared_access, 6> accesses_;
  /// By identity, once there are more than a few.
  std::unique_ptr<std::unordered_map<std::uint64_t, std::size_t>> access_index_;
  boost::container::small_vector<sluice::memory::Requirement, 6> requirements_;
  boost::container::small_vector<sluice::graph::CommandRef, 4> dependencies_;
  boost::container::small_vector<kernel_argument, 6> arguments_;
  std::vector<std::function<void(handler&)>> sequels_;
  bundle_binding binding_;
  std::size_t local_bytes_ = 0;
  /// Under a sanitizer: the local accessors, which lie apart, with red zones that `local_bytes_` leaves out.
  std::vector<sluice::backend::LocalSlot> guarded_slots_;
  bool has_local_accessors_ = false;

  sluice::graph::CommandRef command_;
  std::variant<std::monostate, cpp_kernel, kernel_object, host_callable, replay, marker> operation_;
  void* work_room_ = nullptr;
  stored_closure reserved_;
  reference_members references_ = reference_members::possible;
  /// After the command, in whose room it lies.
  std::optional<owned_closure> closure_;
};

}  // namespace sycl::detail
