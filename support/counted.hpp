#pragma once

#include <atomic>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <cstddef>

namespace sluice {

/// A base for objects held by boost::intrusive_ptr, where a shared_ptr's second word would be too much.
template <class Derived>
class Counted {
  friend void intrusive_ptr_add_ref(const Derived* object) {
    object->references_.fetch_add(1, std::memory_order_relaxed);
  }
  friend void intrusive_ptr_release(const Derived* object) {
    if (object->references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete object;
  }

  mutable std::atomic<std::size_t> references_{0};
};

}  // namespace sluice
