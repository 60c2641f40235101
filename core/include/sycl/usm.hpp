#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sycl/queue.hpp>

namespace sycl {

namespace usm {
enum class alloc : char { host, device, shared, unknown };
}

namespace detail {

/// Where an allocation is made: a context and, unless it is host memory, a device.
struct usm_place {
  usm_place(const context& in) : ctx(in), dev(in.get_devices().front()) {}
  usm_place(const device& on, const context& in) : ctx(in), dev(on) {}
  usm_place(const queue& q) : ctx(q.get_context()), dev(q.get_device()) {}

  context ctx;
  device dev;
};

/// Throws unless the place can have memory of this kind.
void check_usm_place(usm::alloc kind, const usm_place& place);

/// Null if there is no room, the size is zero or overflows, or the alignment is no power of two.
void* allocate_usm(usm::alloc kind, const usm_place& place, std::size_t alignment, std::size_t count,
                   std::size_t element_bytes, std::size_t element_alignment);

template <typename T>
T* allocate_usm(usm::alloc kind, const usm_place& place, std::size_t alignment, std::size_t count) {
  using element = std::conditional_t<std::is_void_v<T>, char, T>;
  return static_cast<T*>(allocate_usm(kind, place, alignment, count, sizeof(element), alignof(element)));
}

}  // namespace detail

// Each function has a form for bytes, which is no template so that its address can be taken, and a typed one.
#define SLUICE_USM_FUNCTION(name, parameters, ...)                                 \
  inline void* name parameters { return detail::allocate_usm<void>(__VA_ARGS__); } \
  template <typename T>                                                            \
  T* name parameters {                                                             \
    return detail::allocate_usm<T>(__VA_ARGS__);                                   \
  }

// The plain and the aligned function, for one way to say the kind and the place.
#define SLUICE_USM_FUNCTIONS(suffix, kind, place, ...)                                                    \
  SLUICE_USM_FUNCTION(malloc##suffix, (std::size_t count, __VA_ARGS__, const property_list& = {}), kind,  \
                      detail::usm_place place, 0, count)                                                  \
  SLUICE_USM_FUNCTION(aligned_alloc##suffix,                                                              \
                      (std::size_t alignment, std::size_t count, __VA_ARGS__, const property_list& = {}), \
                      kind, detail::usm_place place, alignment, count)

SLUICE_USM_FUNCTIONS(_device, usm::alloc::device, (dev, ctx), const device& dev, const context& ctx)
SLUICE_USM_FUNCTIONS(_device, usm::alloc::device, (q), const queue& q)
SLUICE_USM_FUNCTIONS(_host, usm::alloc::host, (ctx), const context& ctx)
SLUICE_USM_FUNCTIONS(_host, usm::alloc::host, (q), const queue& q)
SLUICE_USM_FUNCTIONS(_shared, usm::alloc::shared, (dev, ctx), const device& dev, const context& ctx)
SLUICE_USM_FUNCTIONS(_shared, usm::alloc::shared, (q), const queue& q)
SLUICE_USM_FUNCTIONS(, kind, (dev, ctx), const device& dev, const context& ctx, usm::alloc kind)
SLUICE_USM_FUNCTIONS(, kind, (q), const queue& q, usm::alloc kind)

#undef SLUICE_USM_FUNCTIONS
#undef SLUICE_USM_FUNCTION

/// errc::invalid unless `pointer` is null or the start of a live allocation of this context.
void free(void* pointer, const context& ctx);
void free(void* pointer, const queue& q);

usm::alloc get_pointer_type(const void* pointer, const context& ctx);
device get_pointer_device(const void* pointer, const context& ctx);

template <typename T, usm::alloc AllocKind, std::size_t Alignment = 0>
class usm_allocator : public detail::property_interface<usm_allocator<T, AllocKind, Alignment>,
                                                        detail::property_owner::usm_allocator> {
  static_assert(AllocKind != usm::alloc::device, "The host cannot construct objects in device memory.");

 public:
  using value_type = T;
  using propagate_on_container_copy_assignment = std::true_type;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  template <typename U>
  struct rebind {
    using other = usm_allocator<U, AllocKind, Alignment>;
  };

  usm_allocator(const context& ctx, const device& dev, const property_list& = {}) : place_(dev, ctx) {
    detail::check_usm_place(AllocKind, place_);
  }
  usm_allocator(const queue& q, const property_list& = {}) : usm_allocator(q.get_context(), q.get_device()) {}
  // No move operations: an allocator must still work after it has been moved from.
  usm_allocator(const usm_allocator&) noexcept = default;
  usm_allocator& operator=(const usm_allocator&) = default;
  template <typename U>
  usm_allocator(const usm_allocator<U, AllocKind, Alignment>& other) noexcept : place_(other.place_) {}

  T* allocate(std::size_t count) {
    T* storage = detail::allocate_usm<T>(AllocKind, place_, Alignment, count);
    if (!storage && count != 0) detail::throw_error(errc::memory_allocation, "usm_allocator: out of memory");
    return storage;
  }
  void deallocate(T* storage, std::size_t) { sycl::free(storage, place_.ctx); }

  template <typename U, usm::alloc OtherKind, std::size_t OtherAlignment>
  bool operator==(const usm_allocator<U, OtherKind, OtherAlignment>& other) const noexcept {
    return AllocKind == OtherKind && Alignment == OtherAlignment && place_.ctx == other.place_.ctx &&
           place_.dev == other.place_.dev;
  }
  template <typename U, usm::alloc OtherKind, std::size_t OtherAlignment>
  bool operator!=(const usm_allocator<U, OtherKind, OtherAlignment>& other) const noexcept {
    return !operator==(other);
  }

 private:
  template <typename, usm::alloc, std::size_t>
  friend class usm_allocator;
  friend detail::impl_access;
  property_list properties() const noexcept { return {}; }

  detail::usm_place place_;
};

}  // namespace sycl
