#pragma once

#include "sycl_support.hpp"
#include "workloads.hpp"

namespace bench {

/// A queue on the first device that takes PTX or OpenCL C, with the kernel that the raw peers launch.
class SourceStep {
 public:
  sycl::queue queue{first_device()};

  sycl::event submit(Cell& cell, size_t i) {
    return queue.submit([&](sycl::handler& h) {
      h.set_args(sycl::accessor{cell, h, sycl::read_write}, unsigned(i));
      h.single_task(kernel_);
    });
  }

  /// For USM, on an in-order queue of the same context.
  void submit(sycl::queue& in_order, unsigned* cell, size_t i) {
    in_order.submit([&](sycl::handler& h) {
      h.set_args(cell, unsigned(i));
      h.single_task(kernel_);
    });
  }

 private:
  using Language = sycl::ext::oneapi::experimental::source_language;

  static sycl::device first_device() {
    for (const sycl::device& device : sycl::device::get_devices()) {
      if (!device.ext_oneapi_can_build(Language::ptx) && !device.ext_oneapi_can_build(Language::opencl))
        continue;
      std::fprintf(stderr, "device: %s\n", device.get_info<sycl::info::device::name>().c_str());
      return device;
    }
    throw Unsupported{};
  }

  sycl::kernel build_kernel() const {
    namespace compiler = sycl::ext::oneapi::experimental;
    const bool ptx = queue.get_device().ext_oneapi_can_build(Language::ptx);
    const auto source = compiler::create_kernel_bundle_from_source(
        queue.get_context(), ptx ? Language::ptx : Language::opencl, ptx ? step_ptx : step_opencl_c);
    return compiler::build(source, {queue.get_device()}).ext_oneapi_get_kernel("step_cell");
  }

  sycl::kernel kernel_ = build_kernel();
};

}  // namespace bench
