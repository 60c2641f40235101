#include "backends/tbb/plugin.hpp"

#include "backends/handles.hpp"
#include "backends/tbb/host_info.hpp"
#include "backends/tbb/host_kernel.hpp"
#include "backends/tbb/host_memory.hpp"
#include "support/sanitizers.hpp"

namespace sluice::backend {
namespace {

class LinkedMemory : public Memory {
 public:
  explicit LinkedMemory(std::byte* host) : host_(host) {}
  NativeHandle native() const override { return to_handle(host_); }
  std::byte* address() final { return host_; }

 private:
  std::byte* host_;
};

class OwnedMemory final : public LinkedMemory {
 public:
  explicit OwnedMemory(std::size_t bytes) : LinkedMemory(allocate_host(bytes)) {}
  ~OwnedMemory() override { free_host(address()); }
};

/// Reached from the start, because operations are complete when their call returns.
class TbbMarker final : public Marker {
 public:
  TbbMarker(Context& context, Interval timing) : Marker(context), timing_(timing) {}
  NativeHandle native() const override { return {}; }
  Interval timing() override { return timing_; }

 private:
  bool do_reached() override { return true; }
  void do_wait() override {}

  Interval timing_;
};

class TbbStream final : public Stream {
 public:
  using Stream::Stream;
  NativeHandle native() const override { return {}; }
  void finish() override {}
  void start_timing() override { timing_start_ = now(); }

 private:
  void do_copy(const Copy& copy) override {
    const std::byte* from = pointer_to(copy.from);
    std::byte* to = pointer_to(copy.to);
    for (std::size_t row = 0; row < copy.rows; ++row) {
      copy_host(to + row * copy.to_pitch, from + row * copy.from_pitch, copy.row_bytes);
    }
  }
  void do_fill(const Fill& fill) override { fill_host(pointer_to(fill.to), fill.bytes, fill.pattern); }
  void do_launch(const Launch& launch) override {
    const Handover between_steps_of_a_replay;
    static_cast<const HostKernel*>(launch.kernel)->run();
  }
  void do_prefetch(const void*, std::size_t) override {}
  void do_map(Memory&, ByteRange) override {}
  void do_unmap(Memory&, ByteRange) override {}
  std::shared_ptr<Marker> do_mark() override {
    return std::make_shared<TbbMarker>(context(), Interval{timing_start_, now()});
  }
  void do_wait_for(const std::shared_ptr<Marker>&) override {}

  // Each thread's own, since many use the stream at once.
  static inline thread_local Timestamp timing_start_ = 0;
};

class TbbContext final : public Context {
 public:
  using Context::Context;
  NativeHandle native() const override { return {}; }

 private:
  std::unique_ptr<Stream> do_create_stream(Device& device, StreamTiming, StreamHints) override {
    return std::make_unique<TbbStream>(*this, device);
  }
  std::unique_ptr<Memory> do_allocate(Device&, std::size_t bytes) override {
    return std::make_unique<OwnedMemory>(bytes);
  }
  std::unique_ptr<Memory> do_link(Device&, std::byte* host, std::size_t) override {
    return std::make_unique<LinkedMemory>(host);
  }
  void* do_allocate_usm(UsmKind, Device*, std::size_t bytes, std::size_t alignment) override {
    return allocate_host(bytes, alignment);
  }
  void do_free_usm(UsmKind, void* pointer) override { free_host(pointer); }
};

class TbbDevice final : public Device {
 public:
  explicit TbbDevice(Platform& platform) : platform_(platform) {}
  NativeHandle native() const override { return {}; }
  Platform& platform() const override { return platform_; }
  const DeviceInfo& info() const override { return info_; }

 private:
  Platform& platform_;
  DeviceInfo info_ = host_device_info();
};

class TbbPlatform final : public Platform {
 public:
  explicit TbbPlatform(Plugin& plugin) : plugin_(plugin) {}
  NativeHandle native() const override { return {}; }
  Plugin& plugin() const override { return plugin_; }
  const PlatformInfo& info() const override { return info_; }
  std::span<Device* const> devices() const override { return devices_; }

 private:
  std::unique_ptr<Context> do_create_context(std::span<Device* const> devices) override {
    return std::make_unique<TbbContext>(*this, std::vector(devices.begin(), devices.end()));
  }

  Plugin& plugin_;
  PlatformInfo info_ = host_platform_info();
  TbbDevice device_{*this};
  std::array<Device*, 1> devices_{&device_};
};

class TbbPlugin final : public Plugin {
 public:
  Kind kind() const override { return Kind::tbb; }
  std::span<Platform* const> platforms() const override { return platforms_; }

 private:
  TbbPlatform platform_{*this};
  std::array<Platform*, 1> platforms_{&platform_};
};

}  // namespace

Plugin& tbb_plugin() {
  static Plugin* const plugin = new TbbPlugin;
  return *plugin;
}

}  // namespace sluice::backend
