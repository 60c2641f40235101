// Hangs on purpose: it waits for a kernel that needs a buffer which it still holds. See docs/diagnosis.md.

#include <cstdio>
#include <sycl/sycl.hpp>

int main() try {
  sycl::queue queue;
  sycl::buffer<float> grid(1024);
  sycl::buffer<float> total(1);
  sycl::ext::sluice::set_name(grid, "grid");
  sycl::ext::sluice::set_name(total, "total");

  sycl::host_accessor initial(grid, sycl::write_only, sycl::no_init);
  for (float& cell : initial) cell = 1;

  queue.submit([&](sycl::handler& group) {
    sycl::accessor cells(grid, group, sycl::read_write);
    group.parallel_for<class scale>(grid.get_range(), [=](sycl::id<1> i) { cells[i] *= 2; });
  });
  sycl::event summed = queue.submit([&](sycl::handler& group) {
    sycl::accessor cells(grid, group, sycl::read_only);
    sycl::accessor sum(total, group, sycl::write_only, sycl::no_init);
    group.single_task<class add_up>([=] {
      sum[0] = 0;
      for (const float cell : cells) sum[0] += cell;
    });
  });
  summed.wait();
} catch (const sycl::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
