// Prints a sum that a kernel computed, then the name of each device.
#include <sycl/sycl.hpp>

#include <cstdio>

int main() {
  sycl::queue queue;
  sycl::buffer<int> squares{sycl::range<1>{10}};
  queue.submit([&](sycl::handler& handler) {
    sycl::accessor square{squares, handler, sycl::write_only, sycl::no_init};
    handler.parallel_for(squares.get_range(), [=](sycl::id<1> i) { square[i] = int(i[0] * i[0]); });
  });
  int sum = 0;
  for (int square : sycl::host_accessor{squares, sycl::read_only}) sum += square;
  std::printf("sum %d\n", sum);
  for (const sycl::device& device : sycl::device::get_devices())
    std::puts(device.get_info<sycl::info::device::name>().c_str());
}
