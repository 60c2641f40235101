#include <iostream>

#include "library.hpp"

// Chosen before main, when the kernels must be known already.
static sycl::queue queue;

int main(int count, char**) {
  std::cout << queue.get_backend() << ' ' << compute_on(queue, [=] { return doubled_successor(19 + count); })
            << ' ' << square_on(queue, 7) << ' ';
  try {
    std::cout << negate_on(queue, 5) << '\n';
  } catch (const sycl::exception& error) {
    std::cout << (error.code() == sycl::errc::kernel_not_supported ? "unsupported: " : "") << error.what()
              << '\n';
  }
}
