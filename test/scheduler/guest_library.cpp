// A plugin of some application, which keeps a static queue.
#include <sycl/sycl.hpp>

extern "C" int sum_to(int last) {
  static sycl::queue queue;
  int sum = 0;
  {
    sycl::buffer<int> total(&sum, 1);
    queue.submit([&](sycl::handler& group) {
      group.parallel_for(last + 1, sycl::reduction(total, group, sycl::plus<int>()),
                         [](sycl::id<1> i, auto& partial) { partial += static_cast<int>(i[0]); });
    });
  }
  queue.submit([](sycl::handler& group) { group.host_task([] {}); }).wait();
  return sum;
}
