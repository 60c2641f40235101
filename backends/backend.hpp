#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backends/device_info.hpp"
#include "backends/error.hpp"
#include "backends/operations.hpp"
#include "support/clock.hpp"

/// The interface that every backend implements.
///
/// Calls throw backend::Error and are safe from any thread, except that a Stream takes one call at a
/// time. Callers keep a Context alive longer than what it made, and anything an operation names alive
/// until that operation is complete. Plugins, platforms and devices last as long as the process.
///
/// Public functions that forward to a private `do_` function are the backend calls that a CallObserver
/// sees (backends/calls.hpp). native() lends a handle: it takes no reference.
namespace sluice::backend {

class Context;
class Platform;
class Plugin;

class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  virtual NativeHandle native() const = 0;
  /// Takes a reference to native() for the application to release, where the driver counts references.
  virtual void retain_native() const {}
};

/// What a device can do with the memory of another. Each includes those before it.
enum class PeerAccess { none, memory, atomics };

class Device : public Object {
 public:
  virtual Platform& platform() const = 0;
  virtual const DeviceInfo& info() const = 0;

  /// `peer` is another device of the platform. Copies use what access there is without being asked to.
  virtual PeerAccess access_to(const Device& /*peer*/) const { return PeerAccess::none; }
  /// Lets kernels reach the peer's device USM, or ends that. Calls alternate, and need access_to.
  virtual void enable_access_to(Device& /*peer*/) {}
  virtual void disable_access_to(Device& /*peer*/) {}
};

/// A buffer's or an image's allocation on one device.
class Memory : public Object {
 public:
  /// Where a kernel finds a buffer's first byte. Throws Fault::unsupported if the driver cannot say.
  virtual std::byte* address() = 0;
  /// Lends the handle of a sub-buffer, which lasts as long as this memory; native() for all of it.
  virtual NativeHandle native_part(ByteRange range) {
    return NativeHandle{static_cast<std::uintptr_t>(native()) + range.begin};
  }
  /// As retain_native, for native_part.
  virtual void retain_part(ByteRange) {}
};

struct KernelInfo {
  std::string name;
  /// Absent if the driver cannot say.
  std::optional<std::size_t> argument_count;
  std::size_t max_work_group_size = 1;
  std::size_t preferred_work_group_multiple = 1;
  /// All zero unless the kernel demands one size.
  std::array<std::size_t, 3> required_work_group_size{};
  std::size_t private_memory_bytes = 0;
  std::size_t static_local_memory_bytes = 0;
};

/// Any number of streams may launch one kernel at once. Callers keep its Program alive.
class Kernel : public Object {
 public:
  virtual KernelInfo info(const Device& device) const = 0;
  /// False only for an adopted kernel that the application made for other devices of the context.
  virtual bool is_built_for(const Device&) const { return true; }
};

enum class ProgramStage { source, object, executable };

class Program : public Object {
 public:
  /// How far the application had taken a program when it was adopted. Every Program is executable by now.
  virtual ProgramStage given_stage() const { return ProgramStage::executable; }
  virtual std::string build_log() const = 0;
  virtual std::vector<std::string> kernel_names() const = 0;
  /// Null if the program has no such kernel.
  virtual std::unique_ptr<Kernel> kernel(const std::string& name) = 0;
  /// What builds again as Language::native_binary; empty where the driver keeps a cache of its own.
  virtual std::vector<std::byte> binary(const Device& device) const = 0;
};

/// A point in a stream: reached once everything enqueued before it is complete. It may outlive the stream.
class Marker : public Object {
 public:
  explicit Marker(Context& context) : context_(context) {}
  Context& context() const { return context_; }

  /// Both throw if the work before the marker failed.
  bool reached();
  void wait();

  /// When the operations since Stream::start_timing ran, by the device's clock, converted to the host's.
  /// Only for a reached marker that was the first after start_timing.
  virtual Interval timing() = 0;

 private:
  virtual bool do_reached() = 0;
  virtual void do_wait() = 0;

  Context& context_;
};

/// Operations that a stream of the same device can enqueue again in one call, as a CUDA graph. Callers keep
/// what the operations name alive for as long as they replay it.
class Recording : public Object {};

/// A native in-order queue. Operations are enqueued and start without any further call. The TBB backend's
/// streams are the exception: they work on the calling thread, and take calls from many threads at once.
class Stream : public Object {
 public:
  Stream(Context& context, Device& device) : context_(context), device_(device) {}
  Context& context() const { return context_; }
  Device& device() const { return device_; }

  void copy(const Copy& copy);
  void fill(const Fill& fill);
  void launch(const Launch& launch);
  void replay(const Recording& recording);
  /// A hint that the device will soon use these bytes of shared USM.
  void prefetch(const void* pointer, std::size_t bytes);

  /// Makes the host the active side of `range` of linked memory, for reading and writing. No part of the
  /// range is mapped already.
  void map(Memory& linked, ByteRange range);
  /// Makes the device the active side of `range`, with what the host wrote there. The range need not match
  /// earlier maps, nor have been mapped at all. Host memory keeps its content, inside the range and out.
  void unmap(Memory& linked, ByteRange range);

  /// Whole images; `host` has the layout that the image was made with.
  void write_image(Memory& image, const std::byte* host);
  void read_image(Memory& image, std::byte* host);

  /// Covers work that the application put on the native queue only after note_native_work.
  std::shared_ptr<Marker> mark();
  /// Orders later operations after a marker of the same context, without waiting on the host.
  void wait_for(const std::shared_ptr<Marker>& marker);

  /// Waits for all that is enqueued, leaving start_timing in force. For observers and tests.
  virtual void finish();

  /// Makes the next marker time the operations from here to it. Needs StreamTiming::on.
  virtual void start_timing() = 0;
  /// Called before, and again after, the application enqueues work of its own through native().
  virtual void note_native_work() {}
  /// False for an adopted queue that runs the application's own work out of order.
  virtual bool is_in_order() const { return true; }
  /// Whether enqueueing this copy may keep the calling thread waiting for the device.
  virtual bool may_block(const Copy&) const { return false; }
  /// How many operations may be in flight before enqueueing one more may block.
  virtual std::size_t depth() const { return SIZE_MAX; }

 private:
  virtual void do_copy(const Copy& copy) = 0;
  virtual void do_fill(const Fill& fill) = 0;
  virtual void do_launch(const Launch& launch) = 0;
  virtual void do_prefetch(const void* pointer, std::size_t bytes) = 0;
  // These five throw Fault::unsupported unless overridden.
  virtual void do_replay(const Recording& recording);
  virtual void do_map(Memory& linked, ByteRange range);
  virtual void do_unmap(Memory& linked, ByteRange range);
  virtual void do_write_image(Memory& image, const std::byte* host);
  virtual void do_read_image(Memory& image, std::byte* host);
  virtual std::shared_ptr<Marker> do_mark() = 0;
  virtual void do_wait_for(const std::shared_ptr<Marker>& marker) = 0;

  Context& context_;
  Device& device_;
};

enum class StreamTiming { off, on };

/// A backend follows those that its driver has a means for.
struct StreamHints {
  enum class Priority { low, normal, high };
  Priority priority = Priority::normal;
  /// On Level Zero: a command queue instead of an immediate list.
  bool prefers_command_queue = false;
};

class Context : public Object {
 public:
  Context(Platform& platform, std::vector<Device*> devices)
      : platform_(platform), devices_(std::move(devices)) {}
  Platform& platform() const { return platform_; }
  std::span<Device* const> devices() const { return devices_; }

  std::unique_ptr<Stream> create_stream(Device& device, StreamTiming timing, StreamHints hints = {});

  /// Sizes are never zero.
  std::unique_ptr<Memory> allocate(Device& device, std::size_t bytes);
  /// Memory that uses `host` in place. Needs DeviceInfo::shares_host_memory.
  std::unique_ptr<Memory> link(Device& device, std::byte* host, std::size_t bytes);
  /// Whether that call may wait for the device.
  virtual bool link_may_block(const Device&, const std::byte* /*host*/, std::size_t /*bytes*/) {
    return false;
  }
  /// False if memory of that size is so quick to allocate and to free that any thread may do it.
  virtual bool allocation_may_block(std::size_t /*bytes*/) const { return true; }
  std::unique_ptr<Memory> allocate_image(Device& device, const ImageLayout& layout);

  /// `device` is null for host USM. The alignment is a power of two.
  void* allocate_usm(UsmKind kind, Device* device, std::size_t bytes, std::size_t alignment);
  void free_usm(UsmKind kind, void* pointer);
  /// Whether USM of another context of the platform is this context's too, as far as the driver can tell.
  virtual bool shares_usm_with(const Context&) const { return false; }

  std::unique_ptr<Program> build(const ProgramSource& source, std::span<Device* const> devices);

  /// Calls `enqueue` with a stream on which nothing runs, and keeps its copies, fills, launches and native
  /// work in their order. Null if the backend cannot record at all, or cannot record one of those (such as a
  /// copy that may_block); the caller then enqueues them itself each time.
  std::unique_ptr<Recording> record(Device& device, const std::function<void(Stream&)>& enqueue);

  /// For a backend whose native contexts have one device each.
  virtual NativeHandle native_on(Device&) const { return native(); }
  /// False for a device that the process has not used yet, if using it takes memory from other processes.
  virtual bool is_open_on(const Device&) const { return true; }
  /// Says that the application has made a queue for the device. Opens nothing.
  virtual void expect_work_on(Device&) {}
  /// What the device has left, where the driver can say.
  virtual std::optional<std::size_t> free_memory(Device&) { return std::nullopt; }
  /// Runs the application's own native calls with this context current, then restores the thread's.
  virtual void with_current(Device&, const std::function<void()>& native_calls) { native_calls(); }

  // Objects around the application's handles. Each throws Fault::unsupported unless overridden.
  struct AdoptedMemory {
    std::unique_ptr<Memory> memory;
    /// Absent if the driver cannot say.
    std::optional<std::size_t> bytes;
    /// Null if it belongs to no one device.
    Device* device = nullptr;
  };
  /// `device` may be null where the handle names its own.
  virtual std::unique_ptr<Stream> adopt_stream(NativeHandle handle, Device* device, Ownership ownership);
  virtual std::shared_ptr<Marker> adopt_marker(NativeHandle handle, Ownership ownership);
  virtual AdoptedMemory adopt_memory(NativeHandle handle, Ownership ownership);
  /// Leaves the texel size and the pitches unset.
  virtual ImageLayout describe_image(NativeHandle handle);
  virtual std::unique_ptr<Memory> adopt_image(NativeHandle handle, const ImageLayout& layout,
                                              Ownership ownership);
  virtual std::unique_ptr<Program> adopt_program(NativeHandle handle, Ownership ownership);
  virtual std::unique_ptr<Kernel> adopt_kernel(NativeHandle handle, Ownership ownership);

 private:
  virtual std::unique_ptr<Stream> do_create_stream(Device& device, StreamTiming timing,
                                                   StreamHints hints) = 0;
  virtual std::unique_ptr<Memory> do_allocate(Device& device, std::size_t bytes) = 0;
  // These three throw Fault::unsupported unless overridden.
  virtual std::unique_ptr<Memory> do_link(Device& device, std::byte* host, std::size_t bytes);
  virtual std::unique_ptr<Memory> do_allocate_image(Device& device, const ImageLayout& layout);
  virtual std::unique_ptr<Program> do_build(const ProgramSource& source, std::span<Device* const> devices);
  virtual void* do_allocate_usm(UsmKind kind, Device* device, std::size_t bytes, std::size_t alignment) = 0;
  virtual void do_free_usm(UsmKind kind, void* pointer) = 0;
  virtual std::unique_ptr<Recording> do_record(Device&, const std::function<void(Stream&)>&) {
    return nullptr;
  }

  Platform& platform_;
  std::vector<Device*> devices_;
};

class Platform : public Object {
 public:
  virtual Plugin& plugin() const = 0;
  virtual const PlatformInfo& info() const = 0;
  virtual std::span<Device* const> devices() const = 0;

  std::unique_ptr<Context> create_context(std::span<Device* const> devices);

 private:
  virtual std::unique_ptr<Context> do_create_context(std::span<Device* const> devices) = 0;
};

class Plugin {
 public:
  virtual ~Plugin() = default;

  virtual Kind kind() const = 0;
  virtual std::span<Platform* const> platforms() const = 0;

  /// `devices` may be empty where the handle names its own. Throws Fault::unsupported unless overridden.
  virtual std::unique_ptr<Context> adopt_context(NativeHandle handle, std::span<Device* const> devices,
                                                 Ownership ownership);
};

}  // namespace sluice::backend

/// What a device plugin exports. Called once; throws backend::Error, saying why, if it finds no device.
extern "C" sluice::backend::Plugin* sluice_open_plugin();
/// The version of Sluice that it was built with. The classes above may change between any two.
extern "C" const char sluice_plugin_version[];
