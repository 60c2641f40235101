#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <sycl/accessor.hpp>
#include <sycl/detail/work_item.hpp>

namespace sycl {

namespace detail {

struct local_slot {
  access_identity identity;
  /// For local_memory_at.
  std::size_t offset = 0;
};

local_slot add_local_memory(handler& group, const access_shape& shape, std::size_t alignment);

template <typename T, int Dimensions, typename Element = T&>
class local_access
    : public accessor_elements<local_access<T, Dimensions, Element>, T, Dimensions, Element, true>,
      public property_interface<local_access<T, Dimensions, Element>, property_owner::local_accessor> {
  static constexpr int rank = layout_dimensions<Dimensions>;

 public:
  template <access::decorated IsDecorated>
  using accessor_ptr = multi_ptr<T, access::address_space::local_space, IsDecorated>;

  local_access() = default;
  template <int D = Dimensions, std::enable_if_t<D == 0, int> = 0>
  local_access(handler& group, const property_list& = {}) : range_(1), slot_(reserve(group)) {}
  local_access(range_parameter<Dimensions> size, handler& group, const property_list& = {})
      : range_(size), slot_(reserve(group)) {}
  template <typename U, std::enable_if_t<std::is_same_v<const U, T> && !std::is_const_v<U>, int> = 0>
  local_access(const local_access<U, Dimensions>& other) noexcept
      : range_(other.range_), slot_(other.slot_) {}

  local_ptr<T> get_pointer() const noexcept { return first(); }
  template <access::decorated IsDecorated>
  accessor_ptr<IsDecorated> get_multi_ptr() const noexcept {
    return accessor_ptr<IsDecorated>(first());
  }

  friend access_identity identity_of(const local_access& access) noexcept { return access.slot_.identity; }
  friend bool operator==(const local_access& a, const local_access& b) noexcept {
    return identity_of(a) == identity_of(b);
  }
  friend bool operator!=(const local_access& a, const local_access& b) noexcept { return !(a == b); }

 protected:
  T* first() const noexcept { return local_memory_at<T>(slot_.offset); }

 private:
  template <typename, int, typename>
  friend class local_access;
  friend accessor_elements<local_access, T, Dimensions, Element, true>;
  friend impl_access;

  local_slot reserve(handler& group) const {
    return add_local_memory(group, buffer_window<rank>{{}, range_, range_, {}}.shape(sizeof(T)), alignof(T));
  }
  range<rank> accessed() const noexcept { return range_; }
  range<rank> extent() const noexcept { return range_; }
  property_list properties() const noexcept { return {}; }

  range<rank> range_;
  local_slot slot_;
};

}  // namespace detail

template <typename DataT, int Dimensions = 1>
class local_accessor : public detail::local_access<DataT, Dimensions> {
  using base = detail::local_access<DataT, Dimensions>;

 public:
  using base::base;

  void swap(local_accessor& other) noexcept { std::swap(*this, other); }

  const local_accessor& operator=(const detail::assigned_value<DataT, Dimensions>& value) const {
    *this->first() = value;
    return *this;
  }
  const local_accessor& operator=(detail::assigned_value<DataT, Dimensions>&& value) const {
    *this->first() = std::move(value);
    return *this;
  }
};

/// SYCL 1.2.1's local accessor.
template <typename DataT, int Dimensions, access_mode AccessMode, access::placeholder IsPlaceholder>
class accessor<DataT, Dimensions, AccessMode, target::local, IsPlaceholder>
    : public detail::local_access<
          DataT, Dimensions,
          std::conditional_t<AccessMode == access_mode::atomic,
                             atomic<DataT, access::address_space::local_space>, DataT&>> {
 public:
  using accessor::local_access::local_access;

  const accessor& operator=(const detail::assigned_value<DataT, Dimensions>& value) const {
    *this->first() = value;
    return *this;
  }
};

}  // namespace sycl

template <typename T, int Dimensions>
struct std::hash<sycl::local_accessor<T, Dimensions>> : sycl::detail::accessor_hash {};
