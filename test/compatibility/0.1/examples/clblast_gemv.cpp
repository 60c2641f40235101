// A Markov chain's steady state: a C++ kernel on the host's cores sets it up, and CLBlast iterates on an
// OpenCL device. The accessors alone order the steps and move the data.

#include <sycl/backend/opencl.hpp>
#include <sycl/sycl.hpp>

#include <clblast_c.h>

#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace {

constexpr auto opencl = sycl::backend::opencl;
constexpr std::size_t states = 256;

/// y = a x
void multiply(sycl::queue& queue, sycl::buffer<float, 2>& a, sycl::buffer<float>& x, sycl::buffer<float>& y) {
  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor matrix{a, handler, sycl::read_only};
    const sycl::accessor in{x, handler, sycl::read_only};
    const sycl::accessor out{y, handler, sycl::read_write};
    handler.ext_codeplay_enqueue_native_command([=](const sycl::interop_handle& interop) {
      cl_command_queue native = interop.get_native_queue<opencl>();
      const CLBlastStatusCode status = CLBlastSgemv(
          CLBlastLayoutRowMajor, CLBlastTransposeNo, states, states, 1,
          interop.get_native_mem<opencl>(matrix)[0], 0, states, interop.get_native_mem<opencl>(in)[0], 0, 1,
          0, interop.get_native_mem<opencl>(out)[0], 0, 1, &native, nullptr);
      if (status != CLBlastSuccess) throw std::runtime_error("CLBlastSgemv gave " + std::to_string(status));
    });
  });
}

/// From any state the chain stays put half the time, and else jumps to one in proportion to its number.
float steady_share(std::size_t state) {
  return 2.0F * static_cast<float>(state + 1) / (states * (states + 1));
}

}  // namespace

int main() {
  const auto is_opencl = [](const sycl::device& device) { return device.get_backend() == opencl ? 1 : -1; };
  sycl::device device;
  try {
    device = sycl::device(is_opencl);
  } catch (const sycl::exception&) {
    std::puts("skipped: there is no OpenCL device");
    return 77;
  }
  sycl::queue library{device};
  sycl::queue cores{
      [](const sycl::device& each) { return each.get_backend() == sycl::backend::ext_sluice_tbb ? 1 : -1; }};

  sycl::buffer<float, 2> transitions{{states, states}};
  sycl::buffer<float> shares{states};
  sycl::buffer<float> next{states};
  cores.submit([&](sycl::handler& handler) {
    const sycl::accessor chance{transitions, handler, sycl::write_only, sycl::no_init};
    const sycl::accessor first{shares, handler, sycl::write_only, sycl::no_init};
    const sycl::accessor second{next, handler, sycl::write_only, sycl::no_init};
    handler.parallel_for(transitions.get_range(), [=](sycl::id<2> at) {
      chance[at] = (steady_share(at[0]) + (at[0] == at[1] ? 1.0F : 0.0F)) / 2;
      if (at[1] == 0) first[at[0]] = second[at[0]] = 1.0F / states;
    });
  });
  for (int step = 0; step < 20; ++step) {
    multiply(library, transitions, shares, next);
    multiply(library, transitions, next, shares);
  }

  const sycl::host_accessor result{shares, sycl::read_only};
  std::size_t wrong = 0;
  for (std::size_t state = 0; state < states; ++state)
    wrong += !(std::abs(result[state] / steady_share(state) - 1) < 1e-3F);
  std::printf("CLBlast on %s: %zu of %zu shares are right\n",
              device.get_info<sycl::info::device::name>().c_str(), states - wrong, states);
  return wrong == 0 ? 0 : 1;
}
