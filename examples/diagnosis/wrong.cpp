// A wrong result that a small machine seldom shows: see docs/diagnosis.md.
#include <cstdio>

#include <sycl/sycl.hpp>

int main() {
  constexpr std::size_t size = 1024;
  sycl::queue queue;
  float* const field = sycl::malloc_device<float>(size, queue);
  float* const total = sycl::malloc_shared<float>(1, queue);
  *total = 0;

  queue.parallel_for<class Start>(size, [=](sycl::id<1> i) { field[i] = 1; });
  queue.parallel_for<class AddUp>(sycl::range(size), sycl::reduction(total, sycl::plus<>()),
                                  [=](sycl::id<1> i, auto& sum) { sum += field[i]; });
  queue.wait();
  std::printf("total %g\n", *total);
  sycl::free(field, queue);
  sycl::free(total, queue);
}
