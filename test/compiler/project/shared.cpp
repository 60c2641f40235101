#include "library.hpp"

int square_on(sycl::queue& queue, int value) {
  return compute_on(queue, [=] { return value * value; });
}
