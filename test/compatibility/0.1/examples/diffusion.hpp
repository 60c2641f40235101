// One time step of the heat equation on a strip of the plate, for any device.
#pragma once

#include <sycl/sycl.hpp>

#include <optional>
#include <string>

namespace heat {

/// The share of the difference to each neighbour that flows in one step.
constexpr float diffusivity = 0.2f;

using Cells = sycl::buffer<float>;

/// A strip's rows, and copies of its first and last row. Only those copies travel to its neighbours' devices.
struct Field {
  Cells cells, first_row, last_row;
};

class CppKernel;

/// Uses the C++ kernel where the program has code for the device, and compiles one from source elsewhere.
class Diffusion {
 public:
  static bool runs_on(const sycl::device& device) {
    return sycl::is_compatible<CppKernel>(device) || device.ext_oneapi_can_build(Language::cuda) ||
           device.ext_oneapi_can_build(Language::opencl);
  }

  explicit Diffusion(const sycl::queue& queue) {
    namespace compiler = sycl::ext::oneapi::experimental;
    const sycl::device device = queue.get_device();
    if (sycl::is_compatible<CppKernel>(device)) return;
    const bool cuda = device.ext_oneapi_can_build(Language::cuda);
    const auto source = compiler::create_kernel_bundle_from_source(
        queue.get_context(), cuda ? Language::cuda : Language::opencl,
        std::string{cuda ? cuda_head : opencl_head} + source_body);
    compiled_ = compiler::build(source, {device}).ext_oneapi_get_kernel("diffuse");
    language_ = cuda ? "CUDA C++" : "OpenCL C";
  }

  const char* language() const { return language_; }

  /// Computes `next` from `now` and the rows that border on the strip.
  void operator()(sycl::handler& handler, Field& now, Cells& row_above, Cells& row_below, Field& next) const {
    sycl::accessor from{now.cells, handler, sycl::read_only};
    sycl::accessor above{row_above, handler, sycl::read_only};
    sycl::accessor below{row_below, handler, sycl::read_only};
    sycl::accessor to{next.cells, handler, sycl::write_only, sycl::no_init};
    sycl::accessor first{next.first_row, handler, sycl::write_only, sycl::no_init};
    sycl::accessor last{next.last_row, handler, sycl::write_only, sycl::no_init};
    const std::size_t width = row_above.size(), rows = now.cells.size() / width;

    if (compiled_) {
      constexpr std::size_t group = 128;
      handler.set_args(from, above, below, to, first, last, int(rows), int(width), diffusivity);
      handler.parallel_for(sycl::nd_range<2>{{rows, (width + group - 1) / group * group}, {1, group}},
                           *compiled_);
      return;
    }
    handler.parallel_for<CppKernel>(sycl::range<2>{rows, width}, [=](sycl::id<2> cell) {
      const std::size_t y = cell[0], x = cell[1], i = y * width + x;
      const float around = (y > 0 ? from[i - width] : above[x]) +
                           (y + 1 < rows ? from[i + width] : below[x]) + (x > 0 ? from[i - 1] : 0) +
                           (x + 1 < width ? from[i + 1] : 0);
      const float value = from[i] + diffusivity * (around - 4 * from[i]);
      to[i] = value;
      if (y == 0) first[x] = value;
      if (y + 1 == rows) last[x] = value;
    });
  }

 private:
  using Language = sycl::ext::oneapi::experimental::source_language;

  static constexpr const char* opencl_head = R"(
    kernel void diffuse(global const float* from, global const float* above, global const float* below,
                        global float* to, global float* first, global float* last,
                        int rows, int width, float diffusivity) {
      const int y = get_global_id(1), x = get_global_id(0);)";
  static constexpr const char* cuda_head = R"(
    extern "C" __global__ void diffuse(const float* from, const float* above, const float* below,
                                       float* to, float* first, float* last,
                                       int rows, int width, float diffusivity) {
      const int y = blockIdx.y, x = blockIdx.x * blockDim.x + threadIdx.x;)";
  static constexpr const char* source_body = R"(
      if (x >= width) return;
      const int i = y * width + x;
      const float around = (y > 0 ? from[i - width] : above[x]) + (y + 1 < rows ? from[i + width] : below[x]) +
                           (x > 0 ? from[i - 1] : 0) + (x + 1 < width ? from[i + 1] : 0);
      const float value = from[i] + diffusivity * (around - 4 * from[i]);
      to[i] = value;
      if (y == 0) first[x] = value;
      if (y + 1 == rows) last[x] = value;
    })";

  std::optional<sycl::kernel> compiled_;
  const char* language_ = "C++";
};

}  // namespace heat
