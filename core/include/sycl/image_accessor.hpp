#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>

#include <sycl/accessor.hpp>
#include <sycl/detail/image_core.hpp>
#include <sycl/handler.hpp>
#include <sycl/vec.hpp>

namespace sycl {

template <int Dimensions, typename AllocatorT>
class unsampled_image;
template <int Dimensions, typename AllocatorT>
class sampled_image;

namespace detail {

/// What all image accessors have. `Color` is const if the accessor only reads.
template <typename Color, int Dimensions>
class image_access : public property_interface<image_access<Color, Dimensions>, property_owner::accessor> {
  using color_type = std::remove_const_t<Color>;
  static_assert(std::is_same_v<color_type, int4> || std::is_same_v<color_type, uint4> ||
                    std::is_same_v<color_type, float4> || std::is_same_v<color_type, half4>,
                "The data type of an image accessor must be int4, uint4, float4 or half4.");
  using element = typename color_type::element_type;

 public:
  using value_type = Color;
  using reference = Color&;
  using const_reference = const Color&;

  std::size_t size() const noexcept { return shape_.extent[0] * shape_.extent[1] * shape_.extent[2]; }

  friend access_identity identity_of(const image_access& access) noexcept { return access.core_.identity; }
  friend bool operator==(const image_access& a, const image_access& b) noexcept {
    return a.core_.identity == b.core_.identity && a.core_.object == b.core_.object;
  }
  friend bool operator!=(const image_access& a, const image_access& b) noexcept { return !(a == b); }

 protected:
  using channel = std::conditional_t<std::is_integral_v<element>, element, float>;

  template <typename Image>
  image_access(const Image& image, access_mode mode, access_identity::kind kind,
               const property_list& properties)
      : shape_(image.shape_) {
    core_ = open_access(*impl_access::impl(image), all_bytes(), mode, kind, properties);
  }

  access_request request(access_mode mode, image_target where) const noexcept {
    return {core_, all_bytes(), mode, where == image_target::device ? target::device : target::host_task};
  }
  void require(handler& group, access_mode mode, image_target where, source_location written_at) const {
    if (where == image_target::device) check_image_support(group, shape_);
    add_requirement(group, request(mode, where), this, written_at);
  }

  template <typename T, typename CoordT>
  static image_position<T> position(const CoordT& coords) noexcept {
    image_position<T> at{};
    if constexpr (std::is_arithmetic_v<CoordT>) {
      static_assert(Dimensions == 1, "The coordinates of this image are a vector.");
      at.axes[0] = static_cast<T>(coords);
    } else {
      for (int axis = 0; axis < Dimensions; ++axis) at.axes[axis] = static_cast<T>(coords[axis]);
    }
    return at;
  }
  static color_type to_vector(const color<channel>& value) noexcept {
    const auto& [r, g, b, a] = value.channels;
    return {element(r), element(g), element(b), element(a)};
  }
  std::byte* texels() const noexcept { return static_cast<std::byte*>(core_.data); }

  access_core core_;
  image_shape shape_;

 private:
  friend impl_access;

  access_shape all_bytes() const noexcept {
    const std::size_t bytes = byte_size_of(shape_);
    return {1, {1, 1, bytes}, {1, 1, bytes}, {0, 0, 0}};
  }
  property_list properties() const noexcept {
    return core_.identity.no_init() ? property_list(no_init) : property_list();
  }
};

template <typename DataT, int Dimensions, access_mode Mode>
class unsampled_access : public image_access<accessed_type<DataT, Mode>, Dimensions> {
  static_assert(!std::is_const_v<DataT> || Mode == access_mode::read,
                "An accessor to const texels must have access_mode::read.");
  using base = image_access<accessed_type<DataT, Mode>, Dimensions>;
  using channel = typename base::channel;

 public:
  template <typename CoordT, access_mode M = Mode,
            std::enable_if_t<M != access_mode::write && M != access_mode::discard_write, int> = 0>
  std::remove_const_t<DataT> read(const CoordT& coords) const noexcept {
    return base::to_vector(
        read_texel<channel>(this->shape_, this->texels(), base::template position<int>(coords)));
  }

  template <typename CoordT, access_mode M = Mode, std::enable_if_t<M != access_mode::read, int> = 0>
  void write(const CoordT& coords, const DataT& color) const {
    write_texel<channel>(this->shape_, this->texels(), base::template position<int>(coords),
                         {{color[0], color[1], color[2], color[3]}});
  }

 protected:
  using base::base;
  explicit unsampled_access(const base& other) noexcept : base(other) {}
};

template <typename Color, int Dimensions>
class sampled_access : public image_access<Color, Dimensions> {
  using base = image_access<Color, Dimensions>;

 public:
  template <typename CoordT>
  std::remove_const_t<Color> read(const CoordT& coords) const noexcept {
    return base::to_vector(sample_texels<typename base::channel>(this->shape_, this->texels(), sampler_,
                                                                 base::template position<float>(coords)));
  }

  friend image_sampler sampler_of(const sampled_access& access) noexcept { return access.sampler_; }

 protected:
  template <typename Image>
  sampled_access(const Image& image, access_identity::kind kind, const property_list& properties)
      : base(image, access_mode::read, kind, properties), sampler_(image.sampler_) {}

 private:
  image_sampler sampler_;
};

/// Accessors that only read convert between `DataT` and `const DataT`.
template <typename From, typename To, access_mode Mode = access_mode::read>
using if_other_constness = std::enable_if_t<converts_to_read_only<From, Mode, To, Mode>, int>;

struct image_access_hash {
  template <typename Color, int Dimensions>
  std::size_t operator()(const image_access<Color, Dimensions>& access) const noexcept {
    return identity_of(access).bits();
  }
};

}  // namespace detail

template <typename DataT, int Dimensions, access_mode AccessMode,
          image_target AccessTarget = image_target::device>
class unsampled_image_accessor : public detail::unsampled_access<DataT, Dimensions, AccessMode> {
  using base = detail::unsampled_access<DataT, Dimensions, AccessMode>;

 public:
  template <typename AllocatorT>
  unsampled_image_accessor(unsampled_image<Dimensions, AllocatorT>& image, handler& group,
                           const property_list& properties = {},
                           detail::source_location where = detail::source_location::current())
      : base(image, AccessMode, detail::access_identity::kind::bound, properties) {
    this->require(group, AccessMode, AccessTarget, where);
  }

  template <typename T, detail::if_other_constness<T, DataT, AccessMode> = 0>
  unsampled_image_accessor(
      const unsampled_image_accessor<T, Dimensions, AccessMode, AccessTarget>& other) noexcept
      : base(other) {}

  friend detail::access_request request_of(const unsampled_image_accessor& a) noexcept {
    return a.request(AccessMode, AccessTarget);
  }
};

template <typename DataT, int Dimensions, image_target AccessTarget = image_target::device>
class sampled_image_accessor : public detail::sampled_access<const DataT, Dimensions> {
  using base = detail::sampled_access<const DataT, Dimensions>;

 public:
  template <typename AllocatorT>
  sampled_image_accessor(sampled_image<Dimensions, AllocatorT>& image, handler& group,
                         const property_list& properties = {},
                         detail::source_location where = detail::source_location::current())
      : base(image, detail::access_identity::kind::bound, properties) {
    this->require(group, access_mode::read, AccessTarget, where);
  }

  template <typename T, detail::if_other_constness<T, DataT> = 0>
  sampled_image_accessor(const sampled_image_accessor<T, Dimensions, AccessTarget>& other) noexcept
      : base(other) {}

  friend detail::access_request request_of(const sampled_image_accessor& a) noexcept {
    return a.request(access_mode::read, AccessTarget);
  }
};

/// Commands that conflict with it wait until its last copy is destroyed.
template <typename DataT, int Dimensions = 1, access_mode AccessMode = detail::default_access_mode<DataT>>
class host_unsampled_image_accessor : public detail::unsampled_access<DataT, Dimensions, AccessMode> {
  using base = detail::unsampled_access<DataT, Dimensions, AccessMode>;

 public:
  template <typename AllocatorT>
  host_unsampled_image_accessor(unsampled_image<Dimensions, AllocatorT>& image,
                                const property_list& properties = {},
                                detail::source_location where = detail::source_location::current())
      : base(image, AccessMode, detail::access_identity::kind::host, properties),
        hold_(detail::hold_on_host(this->request(AccessMode, image_target::host_task), where)) {}

  template <typename T, detail::if_other_constness<T, DataT, AccessMode> = 0>
  host_unsampled_image_accessor(
      const host_unsampled_image_accessor<T, Dimensions, AccessMode>& other) noexcept
      : base(other), hold_(other.hold_) {}

 private:
  template <typename, int, access_mode>
  friend class host_unsampled_image_accessor;

  std::shared_ptr<void> hold_;
};

template <typename DataT, int Dimensions>
class host_sampled_image_accessor : public detail::sampled_access<const DataT, Dimensions> {
  using base = detail::sampled_access<const DataT, Dimensions>;

 public:
  template <typename AllocatorT>
  host_sampled_image_accessor(sampled_image<Dimensions, AllocatorT>& image,
                              const property_list& properties = {},
                              detail::source_location where = detail::source_location::current())
      : base(image, detail::access_identity::kind::host, properties),
        hold_(detail::hold_on_host(this->request(access_mode::read, image_target::host_task), where)) {}

  template <typename T, detail::if_other_constness<T, DataT> = 0>
  host_sampled_image_accessor(const host_sampled_image_accessor<T, Dimensions>& other) noexcept
      : base(other), hold_(other.hold_) {}

 private:
  template <typename, int>
  friend class host_sampled_image_accessor;

  std::shared_ptr<void> hold_;
};

namespace detail {

template <typename DataT, int Dimensions, access_mode Mode>
inline constexpr int
    image_parameters<unsampled_image_accessor<DataT, Dimensions, Mode, image_target::device>> = 1;
template <typename DataT, int Dimensions>
inline constexpr int image_parameters<sampled_image_accessor<DataT, Dimensions, image_target::device>> = 2;

}  // namespace detail
}  // namespace sycl

template <typename DataT, int Dimensions, sycl::access_mode Mode, sycl::image_target Target>
struct std::hash<sycl::unsampled_image_accessor<DataT, Dimensions, Mode, Target>>
    : sycl::detail::image_access_hash {};
template <typename DataT, int Dimensions, sycl::image_target Target>
struct std::hash<sycl::sampled_image_accessor<DataT, Dimensions, Target>> : sycl::detail::image_access_hash {
};
template <typename DataT, int Dimensions, sycl::access_mode Mode>
struct std::hash<sycl::host_unsampled_image_accessor<DataT, Dimensions, Mode>>
    : sycl::detail::image_access_hash {};
template <typename DataT, int Dimensions>
struct std::hash<sycl::host_sampled_image_accessor<DataT, Dimensions>> : sycl::detail::image_access_hash {};
