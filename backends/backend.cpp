#include "backends/backend.hpp"

#include <fmt/core.h>

#include <atomic>
#include <type_traits>
#include <utility>

#include "backends/calls.hpp"
#include "backends/signal_guard.hpp"

namespace sluice::backend {
namespace {

std::atomic<CallObserver*> call_observer{nullptr};
thread_local bool inside_observer = false;

class ObserverScope {
 public:
  ObserverScope() { inside_observer = true; }
  ObserverScope(const ObserverScope&) = delete;
  ObserverScope& operator=(const ObserverScope&) = delete;
  ~ObserverScope() { inside_observer = false; }
};

Call describe(std::string_view name, Platform& platform) {
  return {name, platform.plugin(), nullptr, nullptr, {}};
}
Call describe(std::string_view name, Context& context) {
  return {name, context.platform().plugin(), &context, nullptr, {}};
}
Call describe(std::string_view name, Marker& marker) { return describe(name, marker.context()); }
Call describe(std::string_view name, Stream& stream) {
  Call call = describe(name, stream.context());
  call.stream = &stream;
  return call;
}

template <class Result>
CallValue value_of(const Result& result) {
  if constexpr (std::is_scalar_v<Result>) {
    return result;
  } else {
    return result.get();
  }
}

template <class T>
struct Named {
  const char* name;
  T value;
};
template <class T>
Named(const char*, T) -> Named<T>;

template <class Target, class Body, class... T>
[[gnu::noinline]] auto run_observed(CallObserver& observer, const char* name, Target& target, Body body,
                                    Named<T>... named) {
  if (inside_observer) return body();
  const std::array<CallArgument, sizeof...(T)> arguments{CallArgument{named.name, named.value}...};
  Call call = describe(name, target);
  call.arguments = arguments;
  const auto report = [&](const CallOutcome& outcome) {
    const ObserverScope scope;
    observer.after(call, outcome);
  };
  try {
    {
      const ObserverScope scope;
      observer.before(call);
    }
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      report({});
    } else {
      auto result = body();
      report({value_of(result)});
      return result;
    }
  } catch (const std::exception& error) {
    report({{}, &error});
    throw;
  }
}

template <class Target, class Body, class... T>
auto run(const char* name, Target& target, Body body, Named<T>... named) {
  CallObserver* observer = call_observer.load(std::memory_order_acquire);
  if (!observer) [[likely]] {
    return body();
  }
  return run_observed(*observer, name, target, body, named...);
}

[[noreturn]] void refuse(const Plugin& plugin, std::string_view what) {
  throw Error(Fault::unsupported, fmt::format("the {} backend cannot {}", name_of(plugin.kind()), what));
}

[[noreturn]] void refuse(const Context& context, std::string_view what) {
  refuse(context.platform().plugin(), what);
}

}  // namespace

CallObserver* set_call_observer(CallObserver* observer) { return call_observer.exchange(observer); }

std::string_view name_of(Kind kind) {
  switch (kind) {
    case Kind::tbb: return "tbb";
    case Kind::opencl: return "opencl";
    case Kind::level_zero: return "level_zero";
    case Kind::cuda: break;
  }
  return "cuda";
}

std::string pci_address_text(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

bool Marker::reached() {
  return run("reached", *this, [&] { return do_reached(); }, Named{"marker", this});
}

void Marker::wait() {
  run("wait", *this, [&] { do_wait(); }, Named{"marker", this});
}

void Stream::copy(const Copy& copy) {
  run("copy", *this, [&] { do_copy(copy); }, Named{"copy", &copy});
}

void Stream::fill(const Fill& fill) {
  run("fill", *this, [&] { do_fill(fill); }, Named{"fill", &fill});
}

void Stream::launch(const Launch& launch) {
  run("launch", *this, [&] { do_launch(launch); }, Named{"launch", &launch});
}

void Stream::replay(const Recording& recording) {
  run("replay", *this, [&] { do_replay(recording); }, Named{"recording", &recording});
}

void Stream::prefetch(const void* pointer, std::size_t bytes) {
  run(
      "prefetch", *this, [&] { do_prefetch(pointer, bytes); }, Named{"pointer", pointer},
      Named{"bytes", bytes});
}

void Stream::map(Memory& linked, ByteRange range) {
  run("map", *this, [&] { do_map(linked, range); }, Named{"memory", &linked}, Named{"range", range});
}

void Stream::unmap(Memory& linked, ByteRange range) {
  run("unmap", *this, [&] { do_unmap(linked, range); }, Named{"memory", &linked}, Named{"range", range});
}

void Stream::write_image(Memory& image, const std::byte* host) {
  run(
      "write_image", *this, [&] { do_write_image(image, host); }, Named{"image", &image},
      Named{"host", host});
}

void Stream::read_image(Memory& image, std::byte* host) {
  run("read_image", *this, [&] { do_read_image(image, host); }, Named{"image", &image}, Named{"host", host});
}

std::shared_ptr<Marker> Stream::mark() {
  return run("mark", *this, [&] { return do_mark(); });
}

void Stream::wait_for(const std::shared_ptr<Marker>& marker) {
  run("wait_for", *this, [&] { do_wait_for(marker); }, Named{"marker", marker.get()});
}

void Stream::finish() { mark()->wait(); }

void Stream::do_replay(const Recording&) { refuse(context_, "replay recordings"); }
void Stream::do_map(Memory&, ByteRange) { refuse(context_, "map memory"); }
void Stream::do_unmap(Memory&, ByteRange) { refuse(context_, "unmap memory"); }
void Stream::do_write_image(Memory&, const std::byte*) { refuse(context_, "write images"); }
void Stream::do_read_image(Memory&, std::byte*) { refuse(context_, "read images"); }

std::unique_ptr<Stream> Context::create_stream(Device& device, StreamTiming timing, StreamHints hints) {
  return run(
      "create_stream", *this, [&] { return do_create_stream(device, timing, hints); },
      Named{"device", &device}, Named{"timing", timing});
}

std::unique_ptr<Memory> Context::allocate(Device& device, std::size_t bytes) {
  return run(
      "allocate", *this, [&] { return do_allocate(device, bytes); }, Named{"device", &device},
      Named{"bytes", bytes});
}

std::unique_ptr<Memory> Context::link(Device& device, std::byte* host, std::size_t bytes) {
  return run(
      "link", *this, [&] { return do_link(device, host, bytes); }, Named{"device", &device},
      Named{"host", host}, Named{"bytes", bytes});
}

std::unique_ptr<Memory> Context::allocate_image(Device& device, const ImageLayout& layout) {
  return run(
      "allocate_image", *this, [&] { return do_allocate_image(device, layout); }, Named{"device", &device},
      Named{"layout", &layout});
}

void* Context::allocate_usm(UsmKind kind, Device* device, std::size_t bytes, std::size_t alignment) {
  return run(
      "allocate_usm", *this, [&] { return do_allocate_usm(kind, device, bytes, alignment); },
      Named{"kind", kind}, Named{"device", device}, Named{"bytes", bytes}, Named{"alignment", alignment});
}

void Context::free_usm(UsmKind kind, void* pointer) {
  run("free_usm", *this, [&] { do_free_usm(kind, pointer); }, Named{"kind", kind}, Named{"pointer", pointer});
}

std::unique_ptr<Program> Context::build(const ProgramSource& source, std::span<Device* const> devices) {
  const SignalGuard keeps_handlers;
  return run(
      "build", *this, [&] { return do_build(source, devices); }, Named{"source", &source},
      Named{"devices", devices});
}

std::unique_ptr<Recording> Context::record(Device& device, const std::function<void(Stream&)>& enqueue) {
  return run("record", *this, [&] { return do_record(device, enqueue); }, Named{"device", &device});
}

std::unique_ptr<Memory> Context::do_link(Device&, std::byte*, std::size_t) {
  refuse(*this, "use host memory in place");
}
std::unique_ptr<Memory> Context::do_allocate_image(Device&, const ImageLayout&) {
  refuse(*this, "allocate images");
}
std::unique_ptr<Program> Context::do_build(const ProgramSource&, std::span<Device* const>) {
  refuse(*this, "build programs");
}
std::unique_ptr<Stream> Context::adopt_stream(NativeHandle, Device*, Ownership) {
  refuse(*this, "adopt a native queue");
}
std::shared_ptr<Marker> Context::adopt_marker(NativeHandle, Ownership) {
  refuse(*this, "adopt a native event");
}
Context::AdoptedMemory Context::adopt_memory(NativeHandle, Ownership) {
  refuse(*this, "adopt native memory");
}
ImageLayout Context::describe_image(NativeHandle) { refuse(*this, "describe a native image"); }
std::unique_ptr<Memory> Context::adopt_image(NativeHandle, const ImageLayout&, Ownership) {
  refuse(*this, "adopt a native image");
}
std::unique_ptr<Program> Context::adopt_program(NativeHandle, Ownership) {
  refuse(*this, "adopt a native program");
}
std::unique_ptr<Kernel> Context::adopt_kernel(NativeHandle, Ownership) {
  refuse(*this, "adopt a native kernel");
}

std::unique_ptr<Context> Platform::create_context(std::span<Device* const> devices) {
  return run("create_context", *this, [&] { return do_create_context(devices); }, Named{"devices", devices});
}

std::unique_ptr<Context> Plugin::adopt_context(NativeHandle, std::span<Device* const>, Ownership) {
  refuse(*this, "adopt a native context");
}

}  // namespace sluice::backend
