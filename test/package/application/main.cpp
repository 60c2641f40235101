// Prints a sum that a kernel with a barrier computed, then the name of each device.
#include <sycl/sycl.hpp>

#include <cstdio>

int main() {
  sycl::queue queue;
  sycl::buffer<int> squares{sycl::range<1>{10}};
  queue.submit([&](sycl::handler& handler) {
    sycl::accessor square{squares, handler, sycl::write_only, sycl::no_init};
    sycl::local_accessor<int> tile{10, handler};
    handler.parallel_for<class Squares>(sycl::nd_range<1>{10, 10}, [=](sycl::nd_item<1> item) {
      const std::size_t i = item.get_local_id(0);
      tile[i] = int(i * i);
      sycl::group_barrier(item.get_group());
      square[i] = tile[9 - i];
    });
  });
  int sum = 0;
  for (int square : sycl::host_accessor{squares, sycl::read_only}) sum += square;
  std::printf("sum %d\n", sum);
  for (const sycl::device& device : sycl::device::get_devices())
    std::puts(device.get_info<sycl::info::device::name>().c_str());
}
