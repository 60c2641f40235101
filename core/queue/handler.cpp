#include <sycl/handler.hpp>

#include "core/queue/kernel_work.hpp"
#include "core/queue/transfer_work.hpp"
#include "core/runtime/errors.hpp"
#include "core/storage/extents.hpp"
#include "core/storage/usm_registry.hpp"

namespace sycl {

using detail::access_request;
using detail::command_group;
using detail::device_variable;
using detail::endpoint;
using detail::fail;
using sluice::graph::AccessMode;
using sluice::graph::CommandKind;
using sluice::memory::Requirement;

namespace detail {

void add_requirement(handler& group, const access_request& request, const void* address,
                     source_location where) {
  if (request.core.object) command_group::of(group).require(request, address, where);
}

local_slot add_local_memory(handler& group, const access_shape& shape, std::size_t alignment) {
  const std::size_t bytes = checked_bytes(shape, "a local accessor");
  return {access_identity::next(access_identity::kind::local, false),
          command_group::of(group).add_local_memory(bytes, alignment)};
}

}  // namespace detail

namespace {

std::size_t bytes_of(std::size_t count, std::size_t element_bytes) {
  return detail::checked_bytes({element_bytes, {1, 1, count}, {1, 1, count}, {}}, "a memory operation");
}

std::size_t bytes_of(const access_request& request) { return detail::box_of(request.shape).bytes(); }

endpoint pointer_endpoint(const command_group& group, const void* pointer, std::size_t bytes) {
  return {*group.queue().context(), pointer, bytes};
}

endpoint rows_endpoint(const command_group& group, const void* pointer, std::size_t pitch,
                       const detail::rectangle& extent) {
  if (extent.width > pitch)
    fail(errc::invalid, "a two-dimensional memory operation has a width of {} and a pitch of {}",
         extent.width, pitch);
  const std::size_t pitch_bytes = bytes_of(pitch, extent.element_bytes);
  bytes_of(extent.height, pitch_bytes);  // Throws if that overflows.
  return {
      *group.queue().context(), pointer,
      sluice::memory::Box{
          .row_bytes = extent.width * extent.element_bytes, .rows = extent.height, .row_pitch = pitch_bytes}};
}

endpoint variable_endpoint(const command_group& group, const device_variable& variable, std::size_t offset,
                           std::size_t bytes) {
  if (offset > variable.bytes || bytes > variable.bytes - offset)
    fail(errc::invalid, "{} bytes from offset {} do not fit in a device_global of {}", bytes, offset,
         variable.bytes);
  const detail::device_impl& device = group.queue().device();
  if (device.is_tbb())
    return pointer_endpoint(group, static_cast<const std::byte*>(variable.address) + offset, bytes);
  sluice::DeviceGlobals& variables = group.queue().context()->programs().device_globals();
  return {sluice::backend::MemoryAddress{&variables.instance_of(variable, device.native()), offset}, bytes};
}

Requirement& on_device(command_group& group, const access_request& request) {
  const std::size_t access = group.require(request);
  Requirement& requirement = group.requirements()[access];
  requirement.site = group.queue().site();
  return requirement;
}

endpoint source_endpoint(command_group& group, const access_request& request) {
  return endpoint(on_device(group, request));
}

endpoint destination_endpoint(command_group& group, const access_request& request, std::size_t bytes) {
  if (request.mode == access_mode::read) fail(errc::invalid, "a read-only accessor cannot be written to");
  if (bytes > bytes_of(request)) {
    fail(errc::invalid, "a copy of {} bytes does not fit an accessor of {} bytes", bytes, bytes_of(request));
  }
  return endpoint(on_device(group, request));
}

/// What is overwritten whole need not be brought to the device first.
void discard(command_group& group, const access_request& request) {
  on_device(group, request).mode = AccessMode::discard;
}

void set_copy(command_group& group, const endpoint& from, const endpoint& to,
              std::shared_ptr<const void> owner) {
  sluice::graph::Command& command = group.begin_operation(CommandKind::copy);
  const auto& work =
      command.emplace_work<detail::copy_work>(group.queue().device(), from, to, std::move(owner));
  group.queue().route(command, work.traffic());
}

void set_fill(command_group& group, const endpoint& to, const void* pattern, std::size_t pattern_bytes) {
  sluice::graph::Command& command = group.begin_operation(CommandKind::fill);
  command.emplace_work<detail::fill_work>(group.queue().device(), to,
                                          std::span(static_cast<const std::byte*>(pattern), pattern_bytes));
  group.queue().route(command);
}

}  // namespace

void handler::depends_on(const event& dependency) {
  if (sluice::graph::Command* command = detail::command_of(dependency)) impl_->depend_on(*command);
}

void handler::depends_on(const std::vector<event>& dependencies) {
  for (const event& dependency : dependencies) depends_on(dependency);
}

void handler::ext_oneapi_barrier() {
  impl_->set_operation(command_group::marker{ext::oneapi::experimental::node_type::ext_oneapi_barrier,
                                             detail::barrier_scope::earlier_commands});
}

void handler::ext_oneapi_barrier(const std::vector<event>& awaited) {
  depends_on(awaited);
  impl_->set_operation(command_group::marker{ext::oneapi::experimental::node_type::ext_oneapi_barrier,
                                             detail::barrier_scope::nothing_more});
}

void* handler::reserve_kernel(const detail::kernel_type& type, const detail::closure_type& closure,
                              const detail::launch_shape& shape) {
  return impl_->set_operation(command_group::cpp_kernel{&type, shape}, closure);
}

void* handler::reserve_host_work(detail::host_work kind, detail::host_function call,
                                 const detail::closure_type& closure) {
  return impl_->set_operation(command_group::host_callable{kind, call}, closure);
}

void handler::commit_closure() noexcept { impl_->commit_closure(detail::reference_members::possible); }

void handler::commit_closure_without_references() noexcept {
  impl_->commit_closure(detail::reference_members::none);
}

detail::bundle_binding& handler::binding() noexcept { return impl_->binding(); }

void handler::check_work_groups(const detail::launch_shape& shape) const {
  detail::check_work_groups(shape, impl_->queue().device());
}

void handler::set_kernel_object(const kernel& object, const detail::launch_shape& shape) {
  impl_->set_operation({object, shape});
}

void handler::set_value_argument(int index, const void* value, std::size_t bytes) {
  const auto* first = static_cast<const std::byte*>(value);
  impl_->argument(index).value.emplace<detail::kernel_argument::bytes>(first, first + bytes);
}

void handler::set_pointer_argument(int index, const volatile void* pointer) {
  impl_->argument(index).value = sluice::backend::PointerArgument{const_cast<void*>(pointer)};
}

void handler::set_memory_argument(int index, const access_request& request) {
  if (!request.core.object) return set_pointer_argument(index, nullptr);
  const std::size_t access = impl_->require(request);
  impl_->argument(index).value = detail::kernel_argument::memory{access};
}

void handler::set_local_argument(int index, std::size_t bytes) {
  // Drivers refuse local memory of no size.
  impl_->argument(index).value = sluice::backend::LocalArgument{std::max<std::size_t>(bytes, 1)};
}

void handler::copy_usm(void* destination, const void* source, std::size_t count, std::size_t element_bytes) {
  const std::size_t bytes = bytes_of(count, element_bytes);
  set_copy(*impl_, pointer_endpoint(*impl_, source, bytes), pointer_endpoint(*impl_, destination, bytes),
           nullptr);
}

void handler::fill_usm(void* pointer, const void* pattern, std::size_t pattern_bytes, std::size_t count) {
  set_fill(*impl_, pointer_endpoint(*impl_, pointer, bytes_of(count, pattern_bytes)), pattern, pattern_bytes);
}

void handler::copy_rows(void* destination, std::size_t destination_pitch, const void* source,
                        std::size_t source_pitch, const detail::rectangle& extent) {
  set_copy(*impl_, rows_endpoint(*impl_, source, source_pitch, extent),
           rows_endpoint(*impl_, destination, destination_pitch, extent), nullptr);
}

void handler::fill_rows(void* destination, std::size_t pitch, const void* pattern,
                        const detail::rectangle& extent) {
  set_fill(*impl_, rows_endpoint(*impl_, destination, pitch, extent), pattern, extent.element_bytes);
}

void handler::copy_to_variable(const device_variable& variable, std::size_t offset, const void* source,
                               std::size_t bytes) {
  set_copy(*impl_, pointer_endpoint(*impl_, source, bytes),
           variable_endpoint(*impl_, variable, offset, bytes), nullptr);
}

void handler::copy_from_variable(const device_variable& variable, std::size_t offset, void* destination,
                                 std::size_t bytes) {
  set_copy(*impl_, variable_endpoint(*impl_, variable, offset, bytes),
           pointer_endpoint(*impl_, destination, bytes), nullptr);
}

void handler::copy_out(const access_request& source, void* destination, std::shared_ptr<const void> owner) {
  set_copy(*impl_, source_endpoint(*impl_, source), pointer_endpoint(*impl_, destination, bytes_of(source)),
           std::move(owner));
}

void handler::copy_in(const void* source, const access_request& destination,
                      std::shared_ptr<const void> owner) {
  const std::size_t bytes = bytes_of(destination);
  set_copy(*impl_, pointer_endpoint(*impl_, source, bytes), destination_endpoint(*impl_, destination, bytes),
           std::move(owner));
  discard(*impl_, destination);
}

void handler::copy_between(const access_request& source, const access_request& destination) {
  const endpoint from = source_endpoint(*impl_, source);
  set_copy(*impl_, from, destination_endpoint(*impl_, destination, bytes_of(source)), nullptr);
  const bool one_accessor = source.core.identity == destination.core.identity;
  if (!one_accessor && bytes_of(source) == bytes_of(destination)) discard(*impl_, destination);
}

void handler::fill_accessor(const access_request& destination, const void* value) {
  set_fill(*impl_, destination_endpoint(*impl_, destination, 0), value, destination.shape.element_bytes);
  discard(*impl_, destination);
}

void handler::bring_to_host(const access_request& request) {
  const std::size_t access = impl_->require(request);
  impl_->begin_operation(CommandKind::empty);
  impl_->requirements()[access].site = nullptr;
  impl_->requirements()[access].mode = AccessMode::read;
}

void handler::prefetch(const void* pointer, std::size_t bytes) {
  const sluice::backend::Address address = detail::address_in(*impl_->queue().context(), pointer, bytes);
  const auto* usm = std::get_if<sluice::backend::UsmAddress>(&address);
  const bool migrates = usm && usm->kind == sluice::backend::UsmKind::shared && impl_->queue().site();
  sluice::graph::Command& command = impl_->begin_operation(migrates ? CommandKind::copy : CommandKind::empty);
  if (!migrates) return;
  command.emplace_work<detail::prefetch_work>(impl_->queue().device(), pointer, bytes);
  impl_->queue().route(command);
}

// Advice is device-defined, and no device of Sluice's defines any. The command still keeps its order.
void handler::mem_advise(const void*, std::size_t, int) { impl_->begin_operation(CommandKind::empty); }

}  // namespace sycl
