// SYCL objects around the application's native handles.

#include "backends/registry.hpp"
#include "core/image/layout.hpp"
#include "core/program/kernel_impl.hpp"
#include "core/queue/queue_impl.hpp"
#include "core/runtime/runtime.hpp"
#include "core/storage/buffer_impl.hpp"
#include "interop/natives.hpp"

namespace sycl::detail {

namespace graph = sluice::graph;
using sluice::backend::ProgramStage;

namespace {

sluice::backend::Plugin& plugin_of(backend of) {
  const sluice::backend::Availability& found = sluice::backend::load(to_kind(of));
  if (!found.plugin)
    fail(errc::invalid, "the {} backend is absent: {}", name_of(to_kind(of)), found.why_absent);
  return *found.plugin;
}

/// Whatever a driver has against the application's handle is errc::invalid.
template <class Adopt>
auto adopting(const char* function, Adopt adopt) {
  try {
    return adopt();
  } catch (const sluice::backend::Error& error) {
    fail(errc::invalid, "{}: {}", function, error.what());
  }
}

/// Waits on a thread of the pool, as drivers' callbacks may not call drivers.
class native_event_wait final : public graph::Work {
 public:
  explicit native_event_wait(const graph::Origin& origin) : origin_(origin) {}

  void run(sluice::backend::Stream*) override {
    for (const auto& marker : origin_.adopted_markers()) marker->wait();
  }
  void describe(graph::Description& description) const override { description.name = "native event"; }

 private:
  const graph::Origin& origin_;
};

bool has_been_reached(const std::shared_ptr<sluice::backend::Marker>& marker) {
  try {
    return marker->reached();
  } catch (const sluice::backend::Error&) {
    return false;  // the wait meets the error again, and delivers it
  }
}

bool comes_after(ProgramStage stage, bundle_state state) {
  if (state == bundle_state::executable) return false;
  return stage > (state == bundle_state::object ? ProgramStage::object : ProgramStage::source);
}

void move_in(buffer_impl& object, context_impl& context, sluice::backend::Device* device,
             std::unique_ptr<sluice::backend::Memory> memory, const event& available) {
  device_impl& holder = device ? device_impl::of(*device) : *context.devices().front();
  object.object()->adopt(context.site_of(holder), std::move(memory), command_of(available));
}

}  // namespace

device adopt_device(backend of, given_handle given) {
  for (const sluice::backend::Platform* platform : plugin_of(of).platforms()) {
    for (sluice::backend::Device* device : platform->devices()) {
      if (device->native() == to_backend(given)) return device_impl::of(*device).handle();
    }
  }
  fail(errc::invalid, "make_device: {:#x} is no root device of the {} backend", given.handle.bits,
       name_of(to_kind(of)));
}

platform adopt_platform(backend of, const std::vector<given_handle>& given) {
  if (given.empty()) fail(errc::invalid, "make_platform: the list of devices is empty");
  if (of == backend::ext_oneapi_cuda) return adopt_device(of, given.front()).get_platform();
  for (sluice::backend::Platform* platform : plugin_of(of).platforms()) {
    if (platform->native() == to_backend(given.front())) return platform_impl::of(*platform).handle();
  }
  fail(errc::invalid, "make_platform: {:#x} is no platform of the {} backend that has devices",
       given.front().handle.bits, name_of(to_kind(of)));
}

context adopt_context(backend of, given_handle given, const std::vector<device>& devices,
                      const async_handler& handler) {
  std::vector<sluice::backend::Device*> natives;
  for (const device_impl* device : distinct_impls_of(devices)) {
    check_backend(device->kind(), of, "device");
    natives.push_back(&device->native());
  }
  auto native = adopting("make_context", [&] {
    return plugin_of(of).adopt_context(to_backend(given), natives, ownership_of(given));
  });
  return std::make_shared<context_impl>(std::move(native), handler)->handle();
}

queue adopt_queue(backend of, given_handle given, const context& in, const device* on,
                  const async_handler& handler, const property_list& properties) {
  context_impl& context = checked_context(in, of);
  device_impl* named = on ? impl_access::impl(*on) : nullptr;
  if (named && !context.contains(*named))
    fail(errc::invalid, "make_queue: {} is not in the context", named->label());
  auto stream = adopting("make_queue", [&] {
    return context.native()->adopt_stream(to_backend(given), named ? &named->native() : nullptr,
                                          ownership_of(given));
  });
  device_impl& device = device_impl::of(stream->device());
  // A queue that describes itself keeps its native order, which work enqueued beside ours relies on.
  const bool in_order = !on && stream->is_in_order();
  auto impl = std::make_shared<queue_impl>(impl_access::impl(in), device, handler,
                                           in_order ? property_list(property::queue::in_order()) : properties,
                                           std::move(stream));
  impl->give_native_queue();
  return impl_access::make<queue>(std::move(impl));
}

event adopt_event(backend of, const std::vector<given_handle>& given, const context& in) {
  context_impl& context = checked_context(in, of);
  graph::Origin::Markers markers;
  for (const given_handle& each : given) {
    markers.push_back(adopting(
        "make_event", [&] { return context.native()->adopt_marker(to_backend(each), ownership_of(each)); }));
  }
  const bool is_pending = !std::ranges::all_of(markers, has_been_reached);

  sluice::start_runtime();
  const graph::OriginRef origin(
      new graph::Origin(std::make_shared<queue_errors>(impl_access::impl(in), nullptr), std::move(markers)));
  graph::CommandRef command = graph::Command::create(graph::CommandKind::empty, {}, origin.get());
  if (is_pending) {
    command->emplace_work<native_event_wait>(*origin);
    command->run_on_pool();
  }
  command->announce();
  command->arm();
  return event_of(std::move(command));
}

bundle_pointer adopt_bundle(backend of, const std::vector<given_handle>& given, const context& in,
                            const std::vector<device>& devices, bundle_state state) {
  context_impl& context = checked_context(in, of);
  std::vector<device_impl*> targets = devices_in_context("make_kernel_bundle", context, devices);
  std::vector<image_pointer> images;
  for (const given_handle& each : given) {
    const auto is_each = [&](const image_pointer& image) {
      return std::get<native_program>(image->content).program->native() == to_backend(each);
    };
    if (std::ranges::any_of(images, is_each)) continue;
    auto program = adopting("make_kernel_bundle", [&] {
      return context.native()->adopt_program(to_backend(each), ownership_of(each));
    });
    if (comes_after(program->given_stage(), state)) {
      fail(errc::invalid, "make_kernel_bundle: the program has been built beyond the state asked for");
    }
    images.push_back(std::make_shared<device_image_impl>(
        device_image_impl{native_program{context.native(), std::move(program)}}));
  }
  return std::make_shared<kernel_bundle_impl>(state, impl_access::impl(in), std::move(targets),
                                              std::move(images));
}

kernel adopt_kernel(backend of, given_handle given, const context& in, bundle_pointer from) {
  context_impl& context = checked_context(in, of);
  if (from && from->context().get() != &context)
    fail(errc::invalid, "make_kernel: the bundle belongs to another context");
  return adopting("make_kernel", [&] {
    auto native = context.native()->adopt_kernel(to_backend(given), ownership_of(given));
    std::vector<device_impl*> devices;
    std::ranges::copy_if(context.devices(), std::back_inserter(devices),
                         [&](const device_impl* device) { return native->is_built_for(device->native()); });
    if (!from) from = kernel_bundle_impl::of_program(impl_access::impl(in), std::move(devices), nullptr);
    return impl_access::make<kernel>(std::make_shared<kernel_impl>(std::move(from), std::move(native)));
  });
}

adopted_buffer adopt_buffer(backend of, given_handle given, const context& in, const event& available,
                            std::size_t element_bytes, std::size_t alignment, source_location where) {
  context_impl& context = checked_context(in, of);
  auto adopted = adopting(
      "make_buffer", [&] { return context.native()->adopt_memory(to_backend(given), ownership_of(given)); });
  const std::size_t elements = adopted.bytes.value_or(0) / element_bytes;
  if (elements == 0) {
    fail(errc::invalid, "make_buffer: {} bytes hold no element of {} bytes", adopted.bytes.value_or(0),
         element_bytes);
  }
  auto impl =
      detail::make_buffer({element_bytes, {1, 1, elements}, {1, 1, elements}, {}}, alignment, {}, {}, where);
  move_in(*impl, context, adopted.device, std::move(adopted.memory), available);
  return {std::move(impl), elements};
}

image_shape shape_of_native_image(backend of, given_handle given, const context& in, int dimensions) {
  const auto layout = adopting(
      "make_image", [&] { return checked_context(in, of).native()->describe_image(to_backend(given)); });
  if (layout.dimensions != dimensions) {
    fail(errc::invalid, "the native image has {} dimensions, not {}", layout.dimensions, dimensions);
  }
  return shape_of(layout);
}

std::shared_ptr<buffer_impl> adopt_image(backend of, given_handle given, const context& in,
                                         const event& available, const image_shape& shape,
                                         source_location where) {
  context_impl& context = checked_context(in, of);
  auto impl = make_image(shape, {}, {}, where);
  auto memory = adopting("make_image", [&] {
    return context.native()->adopt_image(to_backend(given), *impl->object()->record().image(),
                                         ownership_of(given));
  });
  move_in(*impl, context, nullptr, std::move(memory), available);
  return impl;
}

}  // namespace sycl::detail
