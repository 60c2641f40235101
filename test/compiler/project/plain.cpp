#include "library.hpp"

int negate_on(sycl::queue& queue, int value) {
  return compute_on(queue, [=] { return -value; });
}
