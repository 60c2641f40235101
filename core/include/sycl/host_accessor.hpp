#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include <sycl/accessor.hpp>

namespace sycl {

/// Commands that conflict with it wait until its last copy is destroyed. It keeps its buffer's data alive.
template <typename DataT, int Dimensions = 1, access_mode AccessMode = detail::default_access_mode<DataT>>
class host_accessor : public detail::buffer_access<detail::accessed_type<DataT, AccessMode>, Dimensions> {
  static_assert(!std::is_const_v<DataT> || AccessMode == access_mode::read,
                "A host_accessor to const elements must have access_mode::read.");

  using base = detail::buffer_access<detail::accessed_type<DataT, AccessMode>, Dimensions>;
  using source = const typename base::source_type&;
  using range_type = detail::range_parameter<Dimensions>;
  using id_type = detail::id_parameter<Dimensions>;
  using tag = detail::tag_argument<AccessMode>;
  using props = const property_list&;
  using location = detail::source_location;

 public:
  using typename base::value_type;

  host_accessor() = default;

  template <typename T, int N, typename Allocator,
            std::enable_if_t<std::is_convertible_v<buffer<T, N, Allocator>&, source>, int> = 0>
  host_accessor(const buffer<T, N, Allocator>& b, location where = location::current())
      : host_accessor({b, where}, property_list()) {}

  host_accessor(source b, props p) : host_accessor(p, b, base::whole(b), {}) {}
  host_accessor(source b, tag, props p = {}) : host_accessor(b, p) {}
  host_accessor(source b, range_type r, props p = {}) : host_accessor(p, b, r, {}) {}
  host_accessor(source b, range_type r, tag, props p = {}) : host_accessor(b, r, p) {}
  host_accessor(source b, range_type r, id_type offset, props p = {}) : host_accessor(p, b, r, offset) {}
  host_accessor(source b, range_type r, id_type offset, tag, props p = {}) : host_accessor(b, r, offset, p) {}

  template <typename T, access_mode Mode,
            std::enable_if_t<detail::converts_to_read_only<T, Mode, DataT, AccessMode>, int> = 0>
  host_accessor(const host_accessor<T, Dimensions, Mode>& other) noexcept : base(other), hold_(other.hold_) {}

  void swap(host_accessor& other) noexcept { std::swap(*this, other); }

  const host_accessor& operator=(const detail::assigned_value<value_type, Dimensions>& value) const {
    *this->first() = value;
    return *this;
  }
  const host_accessor& operator=(detail::assigned_value<value_type, Dimensions>&& value) const {
    *this->first() = std::move(value);
    return *this;
  }

  value_type* get_pointer() const noexcept { return this->origin(); }

  friend bool operator==(const host_accessor& a, const host_accessor& b) noexcept { return a.same_as(b); }
  friend bool operator!=(const host_accessor& a, const host_accessor& b) noexcept { return !a.same_as(b); }

 private:
  template <typename, int, access_mode>
  friend class host_accessor;

  host_accessor(props p, source b, range<base::rank> accessed, id<base::rank> offset)
      : base(b, accessed, offset, AccessMode, detail::access_identity::kind::host, p),
        hold_(detail::hold_on_host(this->request(AccessMode, target::host_buffer), b.where)) {}

  std::shared_ptr<void> hold_;
};

#define SLUICE_HOST_ACCESSOR_GUIDES(...)                                        \
  template <typename T, int N, typename A>                                      \
  host_accessor(__VA_ARGS__, const property_list& = {}) -> host_accessor<T, N>; \
  template <typename T, int N, typename A, typename Tag>                        \
  host_accessor(__VA_ARGS__, Tag, const property_list& = {})                    \
      ->host_accessor<T, N, detail::tag_traits<Tag>::mode>

SLUICE_HOST_ACCESSOR_GUIDES(buffer<T, N, A>);
SLUICE_HOST_ACCESSOR_GUIDES(buffer<T, N, A>, detail::range_parameter<N>);
SLUICE_HOST_ACCESSOR_GUIDES(buffer<T, N, A>, detail::range_parameter<N>, detail::id_parameter<N>);

#undef SLUICE_HOST_ACCESSOR_GUIDES

/// SYCL 1.2.1's host accessor.
template <typename DataT, int Dimensions, access_mode AccessMode, access::placeholder IsPlaceholder>
class accessor<DataT, Dimensions, AccessMode, target::host_buffer, IsPlaceholder>
    : public host_accessor<DataT, Dimensions, AccessMode> {
  using base = host_accessor<DataT, Dimensions, AccessMode>;

 public:
  using base::base;
  using base::operator=;

  bool is_placeholder() const noexcept { return false; }
};

}  // namespace sycl

template <typename T, int Dimensions, sycl::access_mode Mode>
struct std::hash<sycl::host_accessor<T, Dimensions, Mode>> : sycl::detail::accessor_hash {};
