// Native handles out of SYCL objects: given by get_native, and lent by interop_handle.

#include "core/kernel/device_programs.hpp"
#include "core/kernel/registry.hpp"
#include "core/program/kernel_impl.hpp"
#include "core/queue/host_work.hpp"
#include "core/queue/queue_impl.hpp"
#include "core/storage/buffer_impl.hpp"
#include "interop/natives.hpp"

namespace sycl::detail {

namespace graph = sluice::graph;

namespace {

native_handle give(const sluice::backend::Object& object) {
  object.retain_native();
  return to_public(object.native());
}

native_handles at_least(native_handles handles, handle_count count, const char* why_none) {
  if (handles.empty() && count == handle_count::one) fail(errc::invalid, "get_native: {}", why_none);
  return handles;
}

/// A C++ kernel on each of the bundle's devices that can run it.
std::vector<sluice::DeviceFunction*> functions_of(const kernel_type& kernel,
                                                  const kernel_bundle_impl& bundle) {
  std::vector<sluice::DeviceFunction*> functions;
  for (const device_impl* device : bundle.devices()) {
    if (!sluice::kernel_runs_on(kernel, *device)) continue;
    functions.push_back(&bundle.context()->programs().function(kernel, *device));
  }
  return functions;
}

}  // namespace

native_handles natives_of(const platform& object, backend of, handle_count) {
  const platform_impl& impl = *impl_access::impl(object);
  check_backend(impl.kind(), of, "platform");
  if (of != backend::ext_oneapi_cuda) return {give(impl.native())};
  native_handles devices;
  for (const sluice::backend::Device* device : impl.native().devices()) devices.push_back(give(*device));
  return devices;
}

native_handles natives_of(const device& object, backend of, handle_count) {
  const device_impl& impl = *impl_access::impl(object);
  check_backend(impl.kind(), of, "device");
  return {give(impl.native())};
}

native_handles natives_of(const context& object, backend of, handle_count count) {
  const sluice::backend::Context& native = *checked_context(object, of).native();
  return translating_errors([&] {
    if (count == handle_count::one) return native_handles{give(native)};
    native_handles handles;
    for (sluice::backend::Device* device : native.devices())
      handles.push_back(to_public(native.native_on(*device)));
    return handles;
  });
}

native_handles natives_of(const queue& object, backend of, handle_count) {
  queue_impl& impl = *impl_access::impl(object);
  check_backend(impl.device().kind(), of, "queue");
  const sluice::backend::Stream& stream = translating_errors([&] { return impl.lanes()->home(); })->stream();
  impl.give_native_queue();
  stream.retain_native();
  return {to_public(stream)};
}

native_handles natives_of(const event& object, backend of, handle_count count) {
  graph::Command* command = command_of(object);
  native_handles handles;
  if (command && command->origin()) {
    check_backend(queue_errors::of(*command)->context()->platform().kind(), of, "event");
    for (const auto& marker : command->origin()->adopted_markers()) handles.push_back(give(*marker));
    if (!handles.empty()) return handles;
  }
  if (command) {
    // A command has a native event once it is on its device. Without one, it must at least be over.
    const graph::NodeRef awaited(*command);
    wait_or_throw({&awaited, 1}, {.where = {}, .port = graph::Port::begun});
    if (const auto marker = command->marker()) return {give(*marker)};
    object.wait();
  }
  return at_least({}, count, "the event's command did not run on a device");
}

native_handles natives_of(const kernel& object, backend of, handle_count) {
  const kernel_impl& impl = *impl_access::impl(object);
  check_backend(impl.context()->platform().kind(), of, "kernel");
  if (impl.native()) return {give(*impl.native())};
  const std::vector<sluice::DeviceFunction*> functions = functions_of(*impl.type(), *impl.bundle());
  return {give(*functions.at(0)->built().native)};
}

native_handles natives_of(const kernel_bundle_base& bundle, backend of, handle_count) {
  const kernel_bundle_impl& object = *impl_access::impl(bundle);
  check_backend(object.context()->platform().kind(), of, "kernel bundle");
  const std::vector<sluice::backend::Program*> from_source = object.programs();
  std::vector<const sluice::backend::Program*> programs(from_source.begin(), from_source.end());
  for (const image_pointer& image : object.images()) {
    if (!image->kernel()) continue;
    for (sluice::DeviceFunction* function : functions_of(*image->kernel(), object)) {
      const sluice::backend::Program* program = &function->built_program();
      if (std::ranges::count(programs, program) == 0) programs.push_back(program);
    }
  }
  native_handles handles;
  for (const sluice::backend::Program* program : programs) handles.push_back(give(*program));
  return handles;
}

native_handles natives_of(buffer_impl& object, backend of, handle_count count) {
  native_handles handles;
  translating_errors([&] {
    object.object()->record().for_each_device_memory(
        [&](sluice::memory::Site& site, sluice::backend::Memory& memory) {
          if (to_sycl(site.context().platform().plugin().kind()) != of) return;
          handles.push_back(to_public(memory.native_part(object.extent())));
          memory.retain_part(object.extent());
        });
  });
  return at_least(std::move(handles), count, "no command has used this memory object on that backend");
}

backend backend_of(const native_scope& scope) noexcept { return to_sycl(scope.device().kind()); }

native_handle lend_queue(const native_scope& scope, backend of) {
  check_backend(scope.device().kind(), of, "queue");
  return to_public(*scope.stream());
}

native_handle lend_device(const native_scope& scope, backend of) {
  check_backend(scope.device().kind(), of, "queue");
  return to_public(scope.device().native().native());
}

native_handle lend_context(const native_scope& scope, backend of) {
  check_backend(scope.device().kind(), of, "queue");
  return to_public(scope.context()->native()->native_on(scope.device().native()));
}

native_handle lend_memory(const native_scope& scope, backend of, const access_request& request) {
  check_backend(scope.device().kind(), of, "queue");
  const native_scope::bound_memory& bound = scope.memory_of(request.core);
  sluice::backend::Memory* memory = bound.allocation->memory.get();
  if (!memory) return {};  // an empty buffer
  return to_public(translating_errors([&] { return memory->native_part(bound.extent); }));
}

}  // namespace sycl::detail
