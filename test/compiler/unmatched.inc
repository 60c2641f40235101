// Each marked line must get the error that its comment names, and no other line any.
#include <sycl/sycl.hpp>

#ifdef __SYCL_DEVICE_ONLY__
#define IN_EITHER_ORDER(a, b) (b, a)
#define ON_THE_HOST(...)
#else
#define IN_EITHER_ORDER(a, b) (a, b)
#define ON_THE_HOST(...) __VA_ARGS__
#endif

void reordered(sycl::queue& queue, int* a, int* b) {
  queue.single_task([=] { IN_EITHER_ORDER(*a = 1, *b = 2); });  // error: this kernel differs between
}

void resized(sycl::queue& queue, int* a, int* b) {
  queue.single_task<class name>([=] { *a = 1 ON_THE_HOST(+*b); });  // error: this kernel differs between
}

void crowded(sycl::queue& queue, int* a) {
  ON_THE_HOST([] {}();) queue.single_task([=] { *a = 1; });  // error: this kernel differs between
}
