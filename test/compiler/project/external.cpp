#include "library.hpp"

SYCL_EXTERNAL int twice(int value) { return 2 * value; }
SYCL_EXTERNAL int doubled_successor(int value) { return twice(value + 1); }
