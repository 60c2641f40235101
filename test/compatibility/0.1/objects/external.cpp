#include <sycl/sycl.hpp>

SYCL_EXTERNAL int tripled(int value) { return 3 * value; }
