#include "library.hpp"

// Its vtable makes clang emit host code in the device passes.
template <typename T>
struct Squarer {
  virtual ~Squarer() = default;
  virtual T square(sycl::queue& queue, T value) {
    return compute_on(queue, [=] { return value * value; });
  }
};
template struct Squarer<int>;

int square_on(sycl::queue& queue, int value) { return Squarer<int>().square(queue, value); }
