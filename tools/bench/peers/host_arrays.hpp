#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <vector>

namespace bench {

/// Storage for a peer's tasks. Each array has cache lines of its own, as a SYCL buffer does.
template <class T>
class HostArrays {
 public:
  T* add(std::size_t count) {
    constexpr std::size_t line = 64;
    arrays_.emplace_back(
        static_cast<T*>(std::aligned_alloc(line, (count * sizeof(T) + line - 1) / line * line)));
    if (!arrays_.back()) throw std::bad_alloc{};
    return arrays_.back().get();
  }

 private:
  struct Free {
    void operator()(T* array) const { std::free(array); }
  };
  std::vector<std::unique_ptr<T, Free>> arrays_;
};

}  // namespace bench
