// Smooths a signal on an OpenCL device, and wastes time on purpose in three ways. See docs/diagnosis.md.

#include <algorithm>
#include <cstdio>
#include <sycl/sycl.hpp>
#include <vector>

namespace compiler = sycl::ext::oneapi::experimental;

constexpr const char* source = R"(
kernel void smooth(global const float* in, global float* out) {
  size_t i = get_global_id(0), n = get_global_size(0);
  out[i] = (in[(i + n - 1) % n] + in[i] + in[(i + 1) % n]) / 3;
}
kernel void blend(global const float* smoothed, global float* signal) {
  size_t i = get_global_id(0);
  signal[i] = (signal[i] + smoothed[i]) / 2;
})";

int main() try {
  sycl::queue queue(
      [](const sycl::device& device) { return device.get_backend() == sycl::backend::opencl ? 1 : -1; });
  auto kernels = compiler::build(compiler::create_kernel_bundle_from_source(
      queue.get_context(), compiler::source_language::opencl, source));

  const sycl::range<1> samples(std::size_t{1} << 21);
  std::vector<float> pulse(samples.size()), zeros(samples.size());
  pulse[samples.size() / 2] = 1;
  sycl::buffer signal(pulse.data(), samples);
  sycl::buffer scratch(zeros.data(), samples);
  sycl::ext::sluice::set_name(signal, "signal");
  sycl::ext::sluice::set_name(scratch, "scratch");

  float peak = 0;
  for (int step = 0; step < 8; ++step) {
    queue.submit([&](sycl::handler& group) {
      sycl::accessor in(signal, group, sycl::read_only);
      sycl::accessor out(scratch, group, sycl::write_only);  // Lacks no_init.
      group.set_args(in, out);
      group.parallel_for(samples, kernels.ext_oneapi_get_kernel("smooth"));
    });
    queue.submit([&](sycl::handler& group) {
      group.set_args(sycl::accessor(scratch, group, sycl::read_only), sycl::accessor(signal, group));
      group.parallel_for(samples, kernels.ext_oneapi_get_kernel("blend"));
    });
    sycl::host_accessor view(signal);  // Lacks read_only, and stops the device at every step.
    peak = *std::max_element(view.begin(), view.end());
  }
  std::printf("peak %.4f\n", peak);
} catch (const sycl::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
