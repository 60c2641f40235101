#pragma once

#include <type_traits>

#include <sycl/detail/access_core.hpp>
#include <sycl/detail/accessor_elements.hpp>

/// What accessor and host_accessor have in common.
namespace sycl {

template <typename T, int Dimensions, typename AllocatorT>
class buffer;

namespace detail {

template <typename DataT>
inline constexpr access_mode default_access_mode =
    std::is_const_v<DataT> ? access_mode::read : access_mode::read_write;

template <typename DataT, access_mode Mode>
using accessed_type = std::conditional_t<Mode == access_mode::read, const DataT, DataT>;

/// Whether an accessor converts to a read-only one: it can read, and the elements are the same.
template <typename FromT, access_mode FromMode, typename ToT, access_mode ToMode>
inline constexpr bool converts_to_read_only =
    std::is_same_v<const FromT, const ToT> && ToMode == access_mode::read &&
    (FromMode == access_mode::read || FromMode == access_mode::read_write) &&
    !(std::is_same_v<FromT, ToT> && FromMode == ToMode);

/// The buffer parameter of a constructor, which also notes where the user wrote it. `T` is const if the
/// accessor only reads.
template <typename T, int Dimensions>
struct buffer_argument {
  template <typename U, typename Allocator,
            std::enable_if_t<std::is_same_v<U, T> || std::is_same_v<const U, T>, int> = 0>
  buffer_argument(const buffer<U, Dimensions, Allocator>& source,
                  source_location written_at = source_location::current()) noexcept
      : impl(*impl_access::impl(source)), extent(source.get_range()), where(written_at) {}

  buffer_impl& impl;
  range<Dimensions> extent;
  source_location where;
};

template <typename Tag>
struct tag_traits {};
template <access_mode Mode>
struct tag_traits<mode_tag_t<Mode>> {
  static constexpr access_mode mode = Mode;
  static constexpr target where = target::device;
};
template <access_mode Mode, target Target>
struct tag_traits<mode_target_tag_t<Mode, Target>> {
  static constexpr access_mode mode = Mode;
  static constexpr target where = Target;
};

/// The tag parameter of a constructor. The tag has done its job in deduction, and need only agree.
template <access_mode Mode>
struct tag_argument {
  template <typename Tag, std::enable_if_t<tag_traits<Tag>::mode == Mode, int> = 0>
  constexpr tag_argument(Tag) noexcept {}
};

/// Keeps a parameter out of deduction, so that an integer or a braced list will do for it.
template <int Dimensions>
struct index_parameters {
  using range_type = range<Dimensions>;
  using id_type = id<Dimensions>;
};
template <>
struct index_parameters<0> {
  struct range_type {
    explicit range_type() = delete;
  };
  struct id_type {
    explicit id_type() = delete;
  };
};
template <int Dimensions>
using range_parameter = typename index_parameters<Dimensions>::range_type;
template <int Dimensions>
using id_parameter = typename index_parameters<Dimensions>::id_type;

template <int Rank>
struct buffer_window {
  access_core core;
  range<Rank> extent;
  range<Rank> accessed;
  id<Rank> offset;

  access_shape shape(std::size_t element_bytes) const noexcept {
    access_shape padded{element_bytes, {1, 1, 1}, {1, 1, 1}, {0, 0, 0}};
    for (int d = 0; d < Rank; ++d) {
      padded.extent[3 - Rank + d] = extent[d];
      padded.range[3 - Rank + d] = accessed[d];
      padded.offset[3 - Rank + d] = offset[d];
    }
    return padded;
  }
};

template <typename T, int Dimensions, typename Element = T&>
class buffer_access
    : public accessor_elements<buffer_access<T, Dimensions, Element>, T, Dimensions, Element, false>,
      public property_interface<buffer_access<T, Dimensions, Element>, property_owner::accessor> {
 protected:
  static constexpr int rank = layout_dimensions<Dimensions>;
  using source_type = buffer_argument<T, rank>;

 public:
  id<rank> get_offset() const { return window_.offset; }

  friend access_identity identity_of(const buffer_access& access) noexcept {
    return access.window_.core.identity;
  }

 protected:
  buffer_access() = default;
  template <typename U>
  explicit buffer_access(const buffer_access<U, Dimensions>& other) noexcept : window_(other.window_) {}

  buffer_access(const source_type& source, range<rank> accessed, id<rank> offset, access_mode mode,
                access_identity::kind kind, const property_list& properties)
      : window_{{}, source.extent, accessed, offset} {
    window_.core = open_access(source.impl, window_.shape(sizeof(T)), mode, kind, properties);
  }

  /// The range of an accessor that is given none.
  static range<rank> whole(const source_type& source) noexcept {
    if constexpr (Dimensions == 0) {
      return source.extent[0] == 0 ? 0 : 1;
    } else {
      return source.extent;
    }
  }

  access_request request(access_mode mode, target where) const noexcept {
    return {window_.core, window_.shape(sizeof(T)), mode, where};
  }
  bool same_as(const buffer_access& other) const noexcept {
    return identity_of(*this) == identity_of(other) && window_.core.object == other.window_.core.object;
  }

  T* first() const noexcept { return static_cast<T*>(window_.core.data); }
  /// The buffer's first element, whatever the offset.
  T* origin() const noexcept { return first() - linearize(window_.offset, window_.extent); }

 private:
  template <typename, int, typename>
  friend class buffer_access;
  friend accessor_elements<buffer_access, T, Dimensions, Element, false>;
  friend impl_access;

  range<rank> accessed() const noexcept { return window_.accessed; }
  range<rank> extent() const noexcept { return window_.extent; }
  property_list properties() const noexcept {
    return identity_of(*this).no_init() ? property_list(no_init) : property_list();
  }

  buffer_window<rank> window_;
};

}  // namespace detail
}  // namespace sycl
