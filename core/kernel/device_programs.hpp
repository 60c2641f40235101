#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <sycl/detail/kernel_launch.hpp>

#include "backends/backend.hpp"
#include "core/kernel/device_globals.hpp"
#include "core/kernel/device_kernel.hpp"
#include "core/kernel/failure_word.hpp"

namespace sycl::detail {
class device_impl;
}  // namespace sycl::detail

namespace sluice {

/// One image on one device of a context.
struct DeviceProgram {
  DeviceProgram(backend::Context& context, const sycl::detail::device_impl& device,
                const sycl::detail::code_image& image, const sycl::detail::code_image* machine_code)
      : context(context), device(device), image(image), machine_code(machine_code) {}

  /// Sets `native` or `is_refused`, or throws for an image of one kernel. Needs `building`.
  void build();
  /// Builds, and has the driver load each kernel. A failure is left for a launch to meet and report.
  void load() noexcept;

  backend::Context& context;
  const sycl::detail::device_impl& device;
  const sycl::detail::code_image& image;
  /// Null unless there is some for the device.
  const sycl::detail::code_image* machine_code;
  std::mutex building;
  std::unique_ptr<backend::Program> native;
  /// The driver has refused the image, so each kernel is built by itself.
  bool is_refused = false;
  std::atomic<bool> is_loaded = false;
};

struct BuiltKernel {
  std::unique_ptr<backend::Kernel> native;
  backend::KernelInfo info;
};

/// One C++ kernel on one device of a context.
class DeviceFunction {
 public:
  DeviceFunction(const sycl::detail::kernel_type& type, DeviceProgram& program,
                 const sycl::detail::code_image* failure_messages,
                 std::vector<backend::Memory*> device_globals)
      : type_(type),
        program_(program),
        failure_messages_(failure_messages),
        device_globals_(std::move(device_globals)) {}

  const sycl::detail::kernel_type& type() const { return type_; }
  const sycl::detail::code_image& image() const { return program_.image; }
  /// Null if the kernel has none.
  const sycl::detail::kernel_attributes* attributes() const;
  /// Whether it takes a FailureWord.
  bool can_fail() const { return failure_messages_ != nullptr; }
  std::string_view failure_message(std::uint32_t number) const;
  /// In the order of its arguments.
  const std::vector<backend::Memory*>& device_globals() const { return device_globals_; }
  bool is_built() const { return is_built_.load(std::memory_order_acquire); }
  /// Whether built() may take long.
  bool awaits_driver() const { return !is_built() && !program_.is_loaded.load(std::memory_order_acquire); }
  /// The first call builds the kernel's image, and holds up only threads that need the same. Throws
  /// errc::build.
  const BuiltKernel& built();
  const backend::Program& built_program() {
    built();
    return own_program_ ? *own_program_ : *program_.native;
  }

 private:
  backend::Program& build_program();

  const sycl::detail::kernel_type& type_;
  DeviceProgram& program_;
  const sycl::detail::code_image* failure_messages_;
  std::vector<backend::Memory*> device_globals_;
  std::unique_ptr<backend::Program> own_program_;
  BuiltKernel kernel_;
  std::atomic<bool> is_built_ = false;
};

/// What one context builds and allocates in order to run C++ kernels. Safe from any thread.
class DevicePrograms {
 public:
  explicit DevicePrograms(backend::Context& context)
      : context_(context), host_words_(context), device_globals_(context) {}

  /// Builds nothing. Throws errc::kernel_not_supported, saying what to do.
  DeviceFunction& function(const sycl::detail::kernel_type& kernel, const sycl::detail::device_impl& device,
                           Launches launches = Launches::ordinary);

  /// The images of all kernels that the device can run, in the order of their registration. Builds nothing.
  std::vector<DeviceProgram*> all_for(const sycl::detail::device_impl& device);

  /// Memory for the reductions of one stream, which run one after another. It starts with a counter that is
  /// zero when the stream's next operation starts.
  backend::Memory& reduction_scratch(backend::Stream& stream, std::size_t bytes);

  HostWords& host_words() { return host_words_; }
  DeviceGlobals& device_globals() { return device_globals_; }

 private:
  struct Scratch {
    std::size_t bytes = 0;
    /// The last one is in use; launches that are still running may use the others.
    std::vector<std::unique_ptr<backend::Memory>> allocations;
  };
  template <typename Key, typename Value>
  using ByDevice = std::map<std::pair<const Key*, const backend::Device*>, Value>;

  /// Needs the lock.
  DeviceProgram& program_for(const ImageChoice& choice, const sycl::detail::device_impl& device);

  backend::Context& context_;
  HostWords host_words_;
  DeviceGlobals device_globals_;
  std::mutex mutex_;
  ByDevice<sycl::detail::code_image, DeviceProgram> programs_;
  std::map<std::tuple<const sycl::detail::device_kernel*, const backend::Device*, Launches>, DeviceFunction>
      functions_;
  ByDevice<backend::Stream, Scratch> scratch_;
};

/// Ready for a reduction that is enqueued on `stream` next.
std::unique_ptr<backend::Memory> allocate_reduction_scratch(backend::Stream& stream, std::size_t bytes);

}  // namespace sluice
