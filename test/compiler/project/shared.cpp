#include "library.hpp"

// Its vtable makes clang emit host code in the device passes, and its static member a constructor.
template <typename T>
struct Squarer {
  static inline const std::unique_ptr<Squarer> instance = std::make_unique<Squarer>();

  virtual ~Squarer() = default;
  virtual T square(sycl::queue& queue, T value) {
    return compute_on(queue, [=] { return value * value; });
  }
};
template struct Squarer<int>;

int square_on(sycl::queue& queue, int value) { return Squarer<int>::instance->square(queue, value); }
