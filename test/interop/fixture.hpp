#pragma once

#include <map>
#include <numeric>
#include <thread>

#include "test/platform/support.hpp"

namespace interop_test {

using Ints = std::vector<int>;

inline Ints count_from(int first, std::size_t count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline Ints content_of(sycl::buffer<int>& buffer) {
  const sycl::host_accessor values{buffer, sycl::read_only};
  return {values.begin(), values.end()};
}

inline bool is_complete(const sycl::event& event) {
  return event.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

/// For what the runtime's threads let go of just after a wait has returned. False after ten seconds.
template <class Condition>
bool eventually(Condition holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

/// The first device of the backend that SLUICE_TEST_BACKEND names, in a context of its own.
class OnDevice : public testing::Test {
 protected:
  void SetUp() override;

  /// One of test/backends/kernels.cl, through the kernel compiler.
  static sycl::kernel build_kernel(const sycl::context& in, const std::string& name);
  sycl::event add(sycl::queue& on, sycl::buffer<int>& values, int amount);

  sycl::device device;
  sycl::context context;
  sycl::queue queue;
  /// Absent on the TBB device, and until the first call of add.
  std::optional<sycl::kernel> add_kernel;
};

/// A native event that nothing completes but open().
class Gate {
 public:
  virtual ~Gate() = default;
  virtual void open() = 0;
  virtual void wait() = 0;
  virtual sycl::event as_event() = 0;
  /// Makes the native queue wait for the gate.
  virtual void hold_up(const sycl::interop_handle& interop) = 0;
  virtual void hold_up(const sycl::queue& queue) = 0;
};

/// What the tests do through a driver's own interface. Objects that it makes last as long as it does.
class NativeApi {
 public:
  using Source = sycl::accessor<int, 1, sycl::access_mode::read>;
  using Target = sycl::accessor<int, 1, sycl::access_mode::write>;
  using Image = sycl::unsampled_image<2>;
  using ImageAccess = sycl::unsampled_image_accessor<sycl::int4, 2, sycl::access_mode::write>;
  using ImageSource = sycl::unsampled_image_accessor<sycl::int4, 2, sycl::access_mode::read>;

  virtual ~NativeApi() = default;

  /// These only enqueue.
  virtual void copy(const sycl::interop_handle& interop, const Source& from, const Target& to) = 0;
  virtual void write(const sycl::interop_handle& interop, const ImageAccess& to, const int* texels) = 0;
  virtual void read(const sycl::interop_handle& interop, const ImageSource& from, int* texels) = 0;
  virtual void finish(const sycl::interop_handle& interop) = 0;

  virtual std::unique_ptr<Gate> gate() = 0;
  virtual void wait_natively(const sycl::event& event) = 0;

  /// SYCL objects around handles that the application makes and keeps.
  virtual sycl::queue queue() = 0;
  virtual sycl::buffer<int> buffer(const sycl::event& available) = 0;
  virtual Image image() = 0;
  /// Allocates and reads the memory that buffer() is around.
  virtual void write_buffer(const Ints& content) = 0;
  virtual Ints read_buffer(std::size_t count) = 0;

  /// Out through get_native, and in again through make_*.
  virtual sycl::device round_trip(const sycl::device& device) = 0;
  virtual sycl::platform round_trip(const sycl::platform& platform) = 0;
  virtual sycl::context round_trip(const sycl::context& context) = 0;
  virtual sycl::kernel round_trip(const sycl::kernel& kernel, const sycl::context& into) = 0;
  /// Whether the handles lent are those that get_native gives for the queue, its device and its context.
  virtual bool lends_handles_of(const sycl::interop_handle& interop, const sycl::queue& queue) = 0;
};

/// Every image has these extents, and four ints a texel.
inline constexpr std::size_t image_width = 5;
inline constexpr std::size_t image_height = 3;
inline constexpr std::size_t image_ints = image_width * image_height * 4;

using NativeApiFactory = std::unique_ptr<NativeApi> (*)(const sycl::context&);
/// Each driver's file adds its own.
std::map<sycl::backend, NativeApiFactory>& native_apis();

template <sycl::backend Backend>
class NativeApiOf : public NativeApi {
 public:
  explicit NativeApiOf(const sycl::context& context) : context_(context) {}

  template <class Derived>
  static bool enrol() {
    const NativeApiFactory make = [](const sycl::context& in) -> std::unique_ptr<NativeApi> {
      return std::make_unique<Derived>(in);
    };
    return native_apis().emplace(Backend, make).second;
  }

  sycl::device round_trip(const sycl::device& device) final {
    return sycl::make_device<Backend>(sycl::get_native<Backend>(device));
  }
  sycl::platform round_trip(const sycl::platform& platform) final {
    return sycl::make_platform<Backend>(sycl::get_native<Backend>(platform));
  }
  bool lends_handles_of(const sycl::interop_handle& interop, const sycl::queue& queue) final {
    return interop.get_backend() == Backend &&
           interop.get_native_queue<Backend>() == sycl::get_native<Backend>(queue) &&
           interop.get_native_device<Backend>() == sycl::get_native<Backend>(queue.get_device()) &&
           interop.get_native_context<Backend>() == sycl::get_native<Backend>(queue.get_context());
  }

 protected:
  sycl::context context_;
};

/// For every backend but tbb.
class Interop : public OnDevice {
 protected:
  void SetUp() override;

  enum class Through { host_task, native_command };
  sycl::event copy(sycl::queue& on, sycl::buffer<int>& from, sycl::buffer<int>& to, Through how);

  std::unique_ptr<NativeApi> native;
};

}  // namespace interop_test
