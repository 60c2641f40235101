// Heat spreading in a square plate whose rim is held at zero, solved on every device at once.
//
//   heat [size [steps]]
//
// Each device owns a strip of rows. The program only says what each command reads and writes: the runtime
// moves the border rows between devices, and brings snapshots to the host while later steps already run.

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "diffusion.hpp"

namespace heat {
namespace {

using std::size_t;

constexpr size_t snapshot_count = 4;

/// A pattern of sine waves keeps its shape and fades by a known factor a step, so every cell can be checked.
class ExactSolution {
 public:
  ExactSolution(size_t size, size_t steps) : wave_(size) {
    // Waves so short that the run takes away about half of their height: a lost step then shows.
    const double longest = M_PI / double(size + 1);
    const double angle = longest * std::ceil(std::sqrt(0.35 / diffusivity / double(steps)) / longest);
    for (size_t i = 0; i < size; ++i) wave_[i] = std::sin(angle * double(i + 1));
    fading_ = 1 - 4 * double(diffusivity) * (1 - std::cos(angle));
  }

  double height(size_t step) const { return std::pow(fading_, double(step)); }
  double shape(size_t y, size_t x) const { return wave_[y] * wave_[x]; }

 private:
  std::vector<double> wave_;
  double fading_;
};

class Strip {
 public:
  Strip(const sycl::device& device, const ExactSolution& exact, size_t top, size_t rows, size_t width)
      : queue_{device, sycl::property::queue::enable_profiling{}},
        diffusion_{queue_},
        exact_{exact},
        top_{top},
        rows_{rows},
        width_{width} {
    const sycl::host_accessor cells{fields_[0].cells, sycl::write_only, sycl::no_init};
    for (size_t i = 0; i < cells.size(); ++i) cells[i] = float(exact.shape(top + i / width, i % width));
    std::copy_n(cells.begin(), width, sycl::host_accessor{fields_[0].first_row}.begin());
    std::copy_n(&cells[(rows - 1) * width], width, sycl::host_accessor{fields_[0].last_row}.begin());
  }

  Field& at(size_t step) { return fields_[step % 2]; }

  void advance(size_t step, Cells& row_above, Cells& row_below) {
    kernels_.push_back(queue_.submit(
        [&](sycl::handler& handler) { diffusion_(handler, at(step), row_above, row_below, at(step + 1)); }));
  }

  /// The snapshot is first set aside on the device, so that the next steps need not wait for its journey.
  void check(size_t step) {
    queue_.submit([&](sycl::handler& handler) {
      handler.copy(sycl::accessor{at(step).cells, handler, sycl::read_only},
                   sycl::accessor{snapshot_, handler, sycl::write_only, sycl::no_init});
    });
    queue_.submit([&](sycl::handler& handler) {
      sycl::accessor cells{snapshot_, handler, sycl::read_only_host_task};
      sycl::accessor worst{worst_error_, handler, sycl::read_write_host_task};
      handler.host_task([this, cells, worst, height = exact_.height(step)] {
        for (size_t y = 0; y < rows_; ++y)
          for (size_t x = 0; x < width_; ++x) {
            const double error = std::abs(cells[y * width_ + x] - height * exact_.shape(top_ + y, x));
            if (error > worst[0] || std::isnan(error)) worst[0] = error;
          }
      });
    });
  }

  void finish() { queue_.wait_and_throw(); }
  double worst_error() { return sycl::host_accessor{worst_error_, sycl::read_only}[0]; }

  void print() {
    namespace profiling = sycl::info::event_profiling;
    double nanoseconds = 0;
    for (const sycl::event& kernel : kernels_)
      nanoseconds += double(kernel.get_profiling_info<profiling::command_end>() -
                            kernel.get_profiling_info<profiling::command_start>());
    std::printf("%6zu  %-8s  %8.1f ms  %7.1e  %s\n", rows_, diffusion_.language(), nanoseconds / 1e6,
                worst_error(), queue_.get_device().get_info<sycl::info::device::name>().c_str());
  }

 private:
  /// The name is what dumps and traces call the buffer.
  Cells make_rows(size_t count, const std::string& name) const {
    Cells cells{sycl::range<1>{count * width_}};
    sycl::ext::sluice::set_name(cells, name + " from row " + std::to_string(top_));
    return cells;
  }
  Field make_field(const std::string& name) const {
    return {make_rows(rows_, name), make_rows(1, "top of " + name), make_rows(1, "bottom of " + name)};
  }

  sycl::queue queue_;
  Diffusion diffusion_;
  const ExactSolution& exact_;
  size_t top_, rows_, width_;
  std::array<Field, 2> fields_{make_field("even steps"), make_field("odd steps")};
  Cells snapshot_ = make_rows(rows_, "snapshot");
  static constexpr double no_error = 0;
  sycl::buffer<double> worst_error_{&no_error, sycl::range<1>{1}};
  std::vector<sycl::event> kernels_;
};

std::vector<sycl::device> usable_devices() {
  std::vector<sycl::device> devices;
  for (const sycl::device& device : sycl::device::get_devices()) {
    if (Diffusion::runs_on(device)) {
      devices.push_back(device);
    } else {
      std::printf("Leaving out %s, which needs the program built by sluice-c++.\n",
                  device.get_info<sycl::info::device::name>().c_str());
    }
  }
  if (devices.empty()) throw std::runtime_error{"no usable device; sluice-ls --verbose says why"};
  return devices;
}

bool solve(size_t size, size_t steps) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  const ExactSolution exact{size, steps};
  const std::vector<sycl::device> devices = usable_devices();
  const size_t count = std::min(devices.size(), size);
  std::printf("A plate of %zu x %zu cells, %zu steps, on %zu device%s.\n\n", size, size, steps, count,
              count == 1 ? "" : "s");

  std::vector<Strip> strips;
  strips.reserve(count);
  for (size_t k = 0; k < count; ++k) {
    const size_t top = size * k / count;
    strips.emplace_back(devices[k], exact, top, size * (k + 1) / count - top, size);
  }
  const std::vector<float> zeros(size);
  Cells rim{zeros.begin(), zeros.end()};

  const auto ready = Clock::now();
  for (size_t step = 0; step < steps; ++step) {
    for (size_t k = 0; k < count; ++k)
      strips[k].advance(step, k > 0 ? strips[k - 1].at(step).last_row : rim,
                        k + 1 < count ? strips[k + 1].at(step).first_row : rim);
    if ((step + 1) * snapshot_count / steps > step * snapshot_count / steps)
      for (Strip& strip : strips) strip.check(step + 1);
  }
  for (Strip& strip : strips) strip.finish();
  const std::chrono::duration<double> set_up = ready - start, solving = Clock::now() - ready;

  std::puts("  rows  kernel     in kernels    error  device");
  for (Strip& strip : strips) strip.print();
  std::printf("\nSet up in %.2f s, solved in %.2f s: %.0f million cells a second.\n", set_up.count(),
              solving.count(), double(size * size * steps) / solving.count() / 1e6);

  const double rounding = 3e-7 * std::sqrt(double(steps));
  const bool right = std::all_of(strips.begin(), strips.end(),
                                 [&](Strip& strip) { return strip.worst_error() <= rounding; });
  std::puts(right ? "The result matches the exact solution." : "The result is WRONG.");
  return right;
}

/// The argument as a number from 1 to `most`, or 0.
size_t parse(const char* argument, size_t most) {
  char* end = nullptr;
  const size_t value = std::strtoul(argument, &end, 10);
  return *end == '\0' && value <= most ? value : 0;
}

}  // namespace
}  // namespace heat

int main(int argc, char** argv) {
  const std::size_t size = argc > 1 ? heat::parse(argv[1], 32768) : 2048;
  const std::size_t steps = argc > 2 ? heat::parse(argv[2], 100000) : 200;
  if (argc > 3 || size == 0 || steps == 0) {
    std::fputs("usage: heat [size [steps]], with a size from 1 to 32768 and 1 to 100000 steps\n", stderr);
    return 2;
  }
  try {
    return heat::solve(size, steps) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "heat: %s\n", error.what());
    return 1;
  }
}
