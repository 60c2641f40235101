#include "core/queue/command_group.hpp"

#include <algorithm>

#include <sycl/detail/work_item.hpp>

#include "core/kernel/attributes.hpp"
#include "core/program/kernel_impl.hpp"
#include "core/queue/captures.hpp"
#include "core/queue/device_kernel_work.hpp"
#include "core/queue/host_work.hpp"
#include "core/queue/kernel_work.hpp"
#include "core/runtime/checker.hpp"
#include "core/runtime/errors.hpp"
#include "core/storage/extents.hpp"
#include "core/storage/memory_object.hpp"
#include "support/sanitizers.hpp"

namespace sycl::detail {

namespace graph = sluice::graph;
using graph::CommandKind;

namespace {

constexpr std::size_t max_arguments = 4096;
constexpr std::size_t accesses_searched = 16;
constexpr std::size_t local_red_zone_bytes = 1024;

std::size_t round_up(std::size_t size, std::size_t alignment) {
  return (size + alignment - 1) & ~(alignment - 1);
}

std::size_t end_with_red_zone(const std::vector<sluice::backend::LocalSlot>& slots) {
  if (slots.empty()) return local_red_zone_bytes;
  const sluice::backend::LocalSlot& last = slots.back();
  const std::size_t furthest_move = std::max(last.alignment, usual_local_alignment) - usual_local_alignment;
  return last.offset + furthest_move + last.bytes + local_red_zone_bytes;
}

bool has_work_groups(kernel_form form) {
  return form == kernel_form::nd_range || form == kernel_form::hierarchical;
}

enum class kernel_language { cpp, native };

/// Throws if the group has images that a kernel of this kind cannot use on its device.
void check_images_in_kernel(command_group& group, kernel_language language) {
  const device_impl& device = group.queue().device();
  for (const sluice::memory::Requirement& requirement : group.requirements()) {
    if (!requirement.site || !requirement.record->image()) continue;
    if (language == kernel_language::cpp) {
      fail(errc::kernel_not_supported,
           "a C++ kernel cannot use {} on {}: submit it to the TBB device, or pass the image to a kernel in "
           "OpenCL C or SPIR-V",
           requirement.record->label(), device.label());
    }
    if (!device.info().images.in_kernels) {
      fail(errc::feature_not_supported, "kernels on {} cannot use {}", device.label(),
           requirement.record->label());
    }
  }
}

}  // namespace

// Never inlined, so that the function's locals lie below this frame and its caller's above.
[[gnu::noinline]] void command_group::record(void (*call)(void* function, handler& group), void* function) {
  stack_top_ = __builtin_frame_address(0);
  handler group(*this);
  call(function, group);
}

std::size_t command_group::require(const access_request& request, const void* address,
                                   source_location where) {
  if (!request.core.object) fail(errc::invalid, "an accessor that has no buffer cannot be used for this");
  if (const declared_access* known = find_access(request.core)) return index_of(*known);
  sluice::memory::Requirement requirement = requirement_of(request, where);
  const context_impl* bound = request.core.object->bound_context();
  if (bound && !bound->contains(queue_.device())) {
    fail(errc::invalid, "{} is bound to a context that does not have {}", requirement.record->label(),
         queue_.device().label());
  }
  if (request.where != target::host_task) requirement.site = queue_.site();

  const std::less<const void*> below;
  const bool dies_with_function = below(__builtin_frame_address(0), address) && below(address, stack_top_);
  accesses_.push_back({request.core, request.core.object->shared_from_this(), request.where,
                       dies_with_function ? address : nullptr});
  requirements_.push_back(requirement);
  if (accesses_.size() > accesses_searched) index_accesses();
  return accesses_.size() - 1;
}

[[gnu::noinline]] const declared_access* command_group::find_indexed_access(
    const access_core& accessor) const {
  const auto found = access_index_->find(accessor.identity.bits());
  const bool known = found != access_index_->end() && accesses_[found->second].core.object == accessor.object;
  return known ? &accesses_[found->second] : nullptr;
}

[[gnu::noinline]] void command_group::index_accesses() {
  if (!access_index_) access_index_ = std::make_unique<decltype(access_index_)::element_type>();
  for (std::size_t index = access_index_->size(); index < accesses_.size(); ++index)
    access_index_->emplace(accesses_[index].core.identity.bits(), index);
}

std::size_t command_group::add_local_memory(std::size_t bytes, std::size_t alignment) {
  const std::size_t offset = round_up(local_bytes_, std::max(alignment, alignof(std::max_align_t)));
  if (bytes > PTRDIFF_MAX - offset) check_local_memory(bytes);
  // Room for local_memory_at to move them.
  const device_impl& device = queue_.device();
  const bool is_cpu_driver = !device.is_tbb() && device.has(aspect::cpu);
  const std::size_t certain = is_cpu_driver ? least_local_alignment : usual_local_alignment;
  local_bytes_ = offset + bytes + (std::max(alignment, certain) - certain);
  has_local_accessors_ = true;
  const bool is_guarded = (sluice::checker() || sluice::has_address_sanitizer()) && queue_.device().is_tbb();
  return is_guarded ? add_guarded_slot(bytes, alignment) : offset;
}

std::size_t command_group::add_guarded_slot(std::size_t bytes, std::size_t alignment) {
  const graph::SourceLocation where = sluice::checker() ? sluice::checker()->caller() : where_;
  const std::size_t offset =
      round_up(end_with_red_zone(guarded_slots_), std::max(alignment, alignof(std::max_align_t)));
  guarded_slots_.push_back({offset, bytes, alignment, {where.file, where.line}});
  return offset;
}

kernel_argument& command_group::argument(int index) {
  const auto position = static_cast<std::size_t>(index);
  if (position >= max_arguments) fail(errc::kernel_argument, "no kernel has an argument number {}", index);
  if (position >= arguments_.size()) arguments_.resize(position + 1);
  return arguments_[position];
}

graph::Command& command_group::begin_operation(CommandKind kind) {
  if (command_) {
    fail(errc::invalid, "a command group holds one operation, and this one has a {} already",
         graph::name_of(command_->kind()));
  }
  command_ = queue_.create(kind, where_);
  return *command_;
}

void* command_group::reserve(CommandKind kind, std::size_t work_bytes, const closure_type& closure) {
  const std::size_t alignment = std::max(closure.alignment, alignof(std::max_align_t));
  const std::size_t offset = round_up(work_bytes, alignment);
  work_room_ = begin_operation(kind).reserve(offset + closure.size, alignment);
  reserved_ = {static_cast<std::byte*>(work_room_) + offset, &closure};
  return reserved_.address;
}

void* command_group::set_operation(cpp_kernel kernel, const closure_type& closure) {
  if (kernel.type->on_devices) sluice::fit_to_attributes(*kernel.type, queue_.device(), kernel.shape);
  if (has_work_groups(kernel.type->form)) check_work_groups(kernel.shape, queue_.device());
  check_range(kernel.shape);
  void* room =
      reserve(CommandKind::kernel,
              queue_.device().is_tbb() ? sizeof(host_kernel_work) : sizeof(device_kernel_work), closure);
  operation_ = kernel;
  return room;
}

void* command_group::set_operation(const host_callable& callable, const closure_type& closure) {
  const bool on_device = callable.kind == host_work::native_command && queue_.site();
  void* room =
      reserve(on_device ? CommandKind::kernel : CommandKind::host_task,
              callable.kind == host_work::task ? sizeof(host_task_work) : sizeof(native_work), closure);
  operation_ = callable;
  return room;
}

void command_group::set_operation(kernel_object kernel) {
  check_range(kernel.shape);
  begin_operation(CommandKind::kernel);
  operation_ = std::move(kernel);
}

void command_group::set_operation(replay graph) {
  begin_operation(CommandKind::empty);
  operation_ = std::move(graph);
}

graph::Command& command_group::set_operation(marker point) {
  graph::Command& command = begin_operation(CommandKind::empty);
  operation_ = std::move(point);
  return command;
}

void command_group::check_local_memory(std::size_t bytes) const {
  const device_impl& device = queue_.device();
  if (bytes <= device.info().local_memory_bytes) return;
  fail(errc::memory_allocation, "the kernel needs {} bytes of local memory, and {} has {}", bytes,
       device.label(), device.info().local_memory_bytes);
}

void command_group::check_alignment() const {
  const device_impl& device = queue_.device();
  for (std::size_t index = 0; index < accesses_.size(); ++index) {
    const sluice::memory::Requirement& requirement = requirements_[index];
    const std::size_t origin = requirement.extent.begin;
    if (origin == 0 || accesses_[index].where == target::host_task) continue;
    if (origin % device.info().base_alignment_bytes == 0) continue;
    fail(errc::invalid, "a sub-buffer of {} starts at byte {}, and {} needs a multiple of {}",
         requirement.record->label(), origin, device.label(), device.info().base_alignment_bytes);
  }
}

void command_group::finish(std::monostate) {
  if (!command_) begin_operation(CommandKind::empty);
}

void command_group::finish(cpp_kernel& kernel) {
  const bool has_groups = has_work_groups(kernel.type->form);
  check_captures(closure_.value().bytes(), *this, references_,
                 has_local_accessors_ && !has_groups ? local_accessors::refused : local_accessors::allowed);
  if (queue_.site()) check_images_in_kernel(*this, kernel_language::cpp);
  kernel.shape.local_memory_bytes = has_groups ? local_bytes_ : 0;
  check_local_memory(kernel.shape.local_memory_bytes);
  if (!binding_.empty()) {
    closure_->keep_alive(
        binding_.bind(*kernel.type, closure_->address(), *queue_.context(), queue_.device()));
  }

  if (queue_.device().is_tbb()) {
    if (!has_groups) guarded_slots_.clear();
    if (!guarded_slots_.empty()) kernel.shape.local_memory_bytes = end_with_red_zone(guarded_slots_);
    set_closure_work<host_kernel_work>(queue_.device(), *kernel.type, kernel.shape,
                                       std::move(guarded_slots_));
  } else {
    set_closure_work<device_kernel_work>(*kernel.type, kernel.shape, *this);
  }
  queue_.route(*command_);
}

void command_group::finish(kernel_object& kernel) {
  const std::shared_ptr<kernel_impl>& object = impl_access::impl(kernel.object);
  if (!object->native()) fail(errc::invalid, "the C++ kernel {} is launched by its function", object->name());
  object->check_runs_on(*queue_.context(), queue_.device());
  check_images_in_kernel(*this, kernel_language::native);
  std::size_t local_bytes = 0;
  for (const kernel_argument& each : arguments_) {
    const auto* local = std::get_if<sluice::backend::LocalArgument>(&each.value);
    if (local) local_bytes += local->bytes;
  }
  check_local_memory(local_bytes);
  command_->emplace_work<native_kernel_work>(object, kernel.shape, *this);
  queue_.route(*command_);
}

void command_group::finish(host_callable& callable) {
  check_captures(closure_.value().bytes(), *this, references_, local_accessors::allowed);
  if (callable.kind == host_work::task) {
    // With no interop_handle to reach device memory through, every accessor is for the host.
    for (sluice::memory::Requirement& requirement : requirements_) requirement.site = nullptr;
    for (declared_access& access : accesses_) access.where = target::host_task;
    set_closure_work<host_task_work>(callable.call);
  } else {
    translating_errors([&] { set_closure_work<native_work>(callable.call, *this); });
    if (callable.kind == host_work::task_with_interop && queue_.lanes()) queue_.lanes()->share_home();
  }
  if (command_->kind() == CommandKind::host_task) return command_->run_on_pool();
  queue_.route(*command_, graph::Traffic::native);
}

void command_group::finish(marker&) {
  if (!queue_.recording()) queue_.route_marker(*command_);
}

graph::CommandRef command_group::submit() {
  if (reserved_.address && !closure_) fail(errc::invalid, "the command group's callable could not be copied");
  std::visit([&](auto&& operation) { finish(operation); }, operation_);
  check_alignment();
  const std::span<const graph::CommandRef> dependencies = this->dependencies();
  const auto* replayed = std::get_if<replay>(&operation_);
  const marker* point = as_marker();
  if (const std::shared_ptr<recorder> recording = queue_.recording()) [[unlikely]] {
    recording->add(*this, command_, replayed ? replayed->graph : nullptr, dependencies);
  } else {
    for (const graph::CommandRef& dependency : dependencies) check_not_recorded(*dependency);
    if (replayed) {
      command_ = replayed->graph->replay(queue_, dependencies, where_);
    } else if (point && point->barrier) {
      translating_errors(
          [&] { queue_.submit_barrier(*command_, requirements(), dependencies, *point->barrier); });
    } else {
      translating_errors([&] { queue_.submit(*command_, requirements(), dependencies); });
    }
    if (sluice::Checker* checker = sluice::checker()) checker->let_run(*command_);
  }
  if (point && point->on_submitted) point->on_submitted(*command_);
  if (!sequels_.empty()) [[unlikely]] {
    submit_sequels();
  }
  queue_.keep_native_order(*command_);
  return std::move(command_);
}

void command_group::submit_sequels() {
  for (const std::function<void(handler&)>& sequel : sequels_) {
    command_group next(queue_, where_);
    handler group(next);
    next.depend_on(*command_);
    sequel(group);
    command_ = next.submit();
  }
}

}  // namespace sycl::detail
