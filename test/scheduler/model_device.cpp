#include "test/scheduler/model_device.hpp"

#include <cstring>
#include <deque>
#include <future>
#include <thread>

#include "backends/tbb/host_memory.hpp"
#include "core/device/device_impl.hpp"

namespace scheduler_test {
namespace model {

using namespace sluice::backend;

void fail_if_due(ModelDevice& device, ModelDevice::Call call, Fault fault) {
  if (device.failing.compare_exchange_strong(call, ModelDevice::Call::none))
    throw Error(fault, "planned failure");
}

class Bytes final : public Memory {
 public:
  explicit Bytes(std::byte* linked) : data_(linked) {}
  Bytes(ModelDevice& device, std::size_t size)
      : device_(&device), own_(size, std::byte{0xee}), data_(own_.data()) {}
  ~Bytes() override {
    if (device_) device_->allocated_bytes -= own_.size();
  }

  NativeHandle native() const override { return {}; }
  std::byte* address() override { return data_; }

 private:
  ModelDevice* device_ = nullptr;
  std::vector<std::byte> own_;
  std::byte* data_;
};

std::byte* pointer_of(const Address& address) {
  const auto* inside = std::get_if<MemoryAddress>(&address);
  return inside ? inside->memory->address() + inside->offset : std::get<HostAddress>(address).pointer;
}

class Promised final : public Marker {
 public:
  Promised(Context& context, std::shared_future<void> done) : Marker(context), done(std::move(done)) {}
  NativeHandle native() const override { return {}; }
  sluice::Interval timing() override { return {}; }

  const std::shared_future<void> done;

 private:
  bool do_reached() override { return done.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }
  void do_wait() override { done.wait(); }
};

class Worker final : public Stream {
 public:
  Worker(Context& context, Device& device, ModelDevice& model)
      : Stream(context, device), model_(model), depth_(model.depth), thread_([this] { work(); }) {}
  ~Worker() override {
    push(nullptr);
    thread_.join();
  }

  NativeHandle native() const override { return {}; }
  void start_timing() override {}
  std::size_t depth() const override { return depth_; }

 private:
  void push(std::function<void()> step) {
    const std::lock_guard lock(mutex_);
    steps_.push_back(std::move(step));
    changed_.notify_all();
  }

  void operate(std::function<void()> operation) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return unfinished_ < depth_; });
      ++unfinished_;
    }
    if (std::this_thread::get_id() != model_.maker) ++model_.operations_from_elsewhere;
    const bool pauses = ++model_.operations == model_.pausing_at;
    push([this, pauses, operation = std::move(operation)] {
      if (pauses) model_.set_paused(true);
      model_.wait_while_paused();
      operation();
      const std::lock_guard lock(mutex_);
      --unfinished_;
      changed_.notify_all();
    });
  }

  void work() {
    for (;;) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return !steps_.empty(); });
      const std::function<void()> step = std::move(steps_.front());
      steps_.pop_front();
      lock.unlock();
      if (!step) return;
      step();
    }
  }

  void do_copy(const Copy& copy) override {
    fail_if_due(model_, ModelDevice::Call::copy, Fault::other);
    operate([copy, from = pointer_of(copy.from), to = pointer_of(copy.to)] {
      for (std::size_t row = 0; row < copy.rows; ++row) {
        std::memcpy(to + row * copy.to_pitch, from + row * copy.from_pitch, copy.row_bytes);
      }
    });
  }
  void do_fill(const Fill& fill) override {
    fail_if_due(model_, ModelDevice::Call::fill, Fault::other);
    operate([to = pointer_of(fill.to), bytes = fill.bytes,
             pattern = std::vector(fill.pattern.begin(), fill.pattern.end())] {
      for (std::size_t i = 0; i < bytes; ++i) to[i] = pattern[i % pattern.size()];
    });
  }
  void do_launch(const Launch&) override { throw Error(Fault::unsupported, "the model runs no kernels"); }
  void do_prefetch(const void*, std::size_t) override {}
  void do_map(Memory&, ByteRange) override {}
  void do_unmap(Memory&, ByteRange) override {}

  std::shared_ptr<Marker> do_mark() override {
    ++model_.markers;
    auto reached = std::make_shared<std::promise<void>>();
    auto marker = std::make_shared<Promised>(context(), reached->get_future().share());
    push([reached] { reached->set_value(); });
    return marker;
  }
  void do_wait_for(const std::shared_ptr<Marker>& marker) override {
    ++model_.waits_between_streams;
    push([done = static_cast<Promised&>(*marker).done] { done.wait(); });
  }

  ModelDevice& model_;
  const std::size_t depth_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> steps_;
  std::size_t unfinished_ = 0;
  std::thread thread_;
};

class Heap final : public Context {
 public:
  Heap(Platform& platform, ModelDevice& model)
      : Context(platform, {platform.devices().front()}), model_(model) {}
  NativeHandle native() const override { return {}; }

 private:
  std::unique_ptr<Stream> do_create_stream(Device& device, StreamTiming, StreamHints) override {
    return std::make_unique<Worker>(*this, device, model_);
  }
  std::unique_ptr<Memory> do_allocate(Device&, std::size_t bytes) override {
    fail_if_due(model_, ModelDevice::Call::allocate, Fault::out_of_memory);
    const std::size_t total = model_.allocated_bytes += bytes;
    if (total > model_.announced_bytes) ++model_.overruns;
    if (total <= model_.physical_bytes) return std::make_unique<Bytes>(model_, bytes);
    model_.allocated_bytes -= bytes;
    throw Error(Fault::out_of_memory, "the model is full");
  }
  std::unique_ptr<Memory> do_link(Device&, std::byte* host, std::size_t) override {
    return std::make_unique<Bytes>(host);
  }
  void* do_allocate_usm(UsmKind, Device*, std::size_t, std::size_t) override {
    throw Error(Fault::unsupported, "the model has no USM");
  }
  void do_free_usm(UsmKind, void*) override {}

  ModelDevice& model_;
};

class OnlyDevice final : public Device {
 public:
  explicit OnlyDevice(Platform& platform) : platform_(platform) {}
  NativeHandle native() const override { return {}; }
  Platform& platform() const override { return platform_; }
  const DeviceInfo& info() const override { return facts; }

  DeviceInfo facts;

 private:
  Platform& platform_;
};

class Driver final : public Platform, public Plugin {
 public:
  NativeHandle native() const override { return {}; }
  Plugin& plugin() const override { return const_cast<Driver&>(*this); }
  Kind kind() const override { return Kind::opencl; }
  const PlatformInfo& info() const override { return facts_; }
  std::span<Device* const> devices() const override { return {&as_device_, 1}; }
  std::span<Platform* const> platforms() const override { return {&as_platform_, 1}; }

  ModelDevice model;
  OnlyDevice device{*this};

 private:
  std::unique_ptr<Context> do_create_context(std::span<Device* const>) override {
    return std::make_unique<Heap>(*this, model);
  }

  PlatformInfo facts_;
  Device* const as_device_ = &device;
  Platform* const as_platform_ = this;
};

}  // namespace model

ModelDevice& ModelDevice::make(Kind kind, std::size_t memory_bytes) {
  static auto& drivers = *new std::deque<model::Driver>;
  model::Driver& driver = drivers.emplace_back();
  driver.device.facts.name = "model";
  if (kind == Kind::discrete) driver.device.facts.type = sluice::backend::DeviceType::gpu;
  driver.device.facts.global_memory_bytes = memory_bytes;
  driver.device.facts.shares_host_memory = kind == Kind::sharing_host_memory;
  driver.model.physical_bytes = driver.model.announced_bytes = memory_bytes;
  driver.model.handle_ = sycl::detail::device_impl::of(driver.device).handle();
  return driver.model;
}

void ModelDevice::set_paused(bool paused) {
  const std::lock_guard lock(mutex_);
  paused_ = paused;
  resumed_.notify_all();
}

void ModelDevice::resume_once_paused() {
  {
    std::unique_lock lock(mutex_);
    resumed_.wait(lock, [&] { return paused_; });
  }
  set_paused(false);
}

void ModelDevice::wait_while_paused() {
  std::unique_lock lock(mutex_);
  resumed_.wait(lock, [&] { return !paused_; });
}

}  // namespace scheduler_test
