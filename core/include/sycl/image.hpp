#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include <sycl/buffer.hpp>
#include <sycl/image_accessor.hpp>
#include <sycl/memory_properties.hpp>

namespace sycl {

using image_allocator = std::allocator<std::byte>;

namespace detail {

/// The host pointer parameter of a constructor: plain or shared. `Void` is const if it is only read.
template <typename Void>
struct texel_source {
  texel_source(Void* plain) noexcept : data(plain) {}
  template <typename T, std::enable_if_t<std::is_convertible_v<std::remove_extent_t<T>*, Void*>, int> = 0>
  texel_source(const std::shared_ptr<T>& owner) noexcept : data(owner.get()), shared(owner) {}

  Void* data;
  std::shared_ptr<const void> shared;
};

/// The pitches of an image, which has none if it has one dimension.
template <int Dimensions>
using pitch_parameter = range_parameter<Dimensions - 1>;

template <int Dimensions>
image_shape shape_of_image(image_format format, const range<Dimensions>& size, std::size_t row_pitch = 0,
                           std::size_t slice_pitch = 0) {
  image_shape shape{format, Dimensions, {1, 1, 1}, row_pitch, slice_pitch};
  for (int axis = 0; axis < Dimensions; ++axis) shape.extent[axis] = size[axis];
  return complete_shape(shape);
}

template <int Dimensions>
image_shape shape_of_image(image_format format, const range<Dimensions>& size,
                           const pitch_parameter<Dimensions>& pitch) {
  if constexpr (Dimensions == 3) {
    return shape_of_image(format, size, pitch[0], pitch[1]);
  } else {
    return shape_of_image(format, size, pitch[0], 0);
  }
}

/// What an output iterator takes from an image.
template <typename Iterator, typename = void>
struct written_element {
  using value = typename std::iterator_traits<Iterator>::value_type;
  using type = std::conditional_t<std::is_void_v<value>, std::byte, value>;
};
template <typename Iterator>
struct written_element<Iterator, std::void_t<typename Iterator::container_type>> {
  using type = typename Iterator::container_type::value_type;
};

template <typename Derived, int Dimensions, typename AllocatorT>
class image_base : public shared_handle<Derived, buffer_impl>,
                   public property_interface<Derived, property_owner::image> {
  static_assert(Dimensions >= 1 && Dimensions <= 3, "An image has one, two or three dimensions.");

 public:
  range<Dimensions> get_range() const {
    range<Dimensions> size;
    for (int axis = 0; axis < Dimensions; ++axis) size[axis] = shape_.extent[axis];
    return size;
  }
  template <int D = Dimensions, std::enable_if_t<(D > 1), int> = 0>
  range<D - 1> get_pitch() const {
    if constexpr (D == 3) {
      return {shape_.row_pitch, shape_.slice_pitch};
    } else {
      return {shape_.row_pitch};
    }
  }
  std::size_t size() const noexcept { return get_range().size(); }
  std::size_t byte_size() const noexcept { return byte_size_of(shape_); }
  AllocatorT get_allocator() const { return allocator_; }

 protected:
  image_base(std::shared_ptr<buffer_impl> impl, const image_shape& shape, AllocatorT allocator)
      : shared_handle<Derived, buffer_impl>(std::move(impl)),
        shape_(shape),
        allocator_(std::move(allocator)) {}

  template <typename Void>
  image_base(const texel_source<Void>& source, const image_shape& shape, const AllocatorT& allocator,
             const property_list& properties, source_location where)
      : image_base(
            make_image(shape,
                       {std::is_const_v<Void> ? host_source::use::read_only : host_source::use::write_back,
                        source.data, source.shared, storage_for(allocator, shape)},
                       properties, where),
            shape, allocator) {}

 private:
  template <typename, int>
  friend class image_access;
  friend impl_access;

  static auto storage_for([[maybe_unused]] const AllocatorT& allocator,
                          [[maybe_unused]] const image_shape& shape) {
    if constexpr (std::is_same_v<AllocatorT, image_allocator>) {
      return nullptr;
    } else {
      return storage_from(allocator, byte_size_of(shape));
    }
  }

  const property_list& properties() const noexcept { return properties_of(*this->impl_); }

  image_shape shape_;
  AllocatorT allocator_;
};

}  // namespace detail

/// Unlike a buffer's, an image's range starts with the dimension that varies fastest: width, height, depth.
template <int Dimensions = 1, typename AllocatorT = image_allocator>
class unsampled_image
    : public detail::image_base<unsampled_image<Dimensions, AllocatorT>, Dimensions, AllocatorT> {
  using base = detail::image_base<unsampled_image, Dimensions, AllocatorT>;
  using source = const detail::texel_source<void>&;
  using pitches = const detail::pitch_parameter<Dimensions>&;
  using props = const property_list&;
  using location = detail::source_location;

 public:
  unsampled_image(image_format format, const range<Dimensions>& size, props p = {},
                  location where = location::current())
      : unsampled_image(nullptr, format, size, AllocatorT(), p, where) {}
  template <typename A = AllocatorT, detail::if_allocator<A> = 0>
  unsampled_image(image_format format, const range<Dimensions>& size, AllocatorT allocator, props p = {},
                  location where = location::current())
      : unsampled_image(nullptr, format, size, allocator, p, where) {}
  unsampled_image(image_format format, const range<Dimensions>& size, pitches pitch, props p = {},
                  location where = location::current())
      : unsampled_image(nullptr, format, size, pitch, AllocatorT(), p, where) {}
  template <typename A = AllocatorT, detail::if_allocator<A> = 0>
  unsampled_image(image_format format, const range<Dimensions>& size, pitches pitch, AllocatorT allocator,
                  props p = {}, location where = location::current())
      : unsampled_image(nullptr, format, size, pitch, allocator, p, where) {}

  unsampled_image(source data, image_format format, const range<Dimensions>& size, props p = {},
                  location where = location::current())
      : unsampled_image(data, format, size, AllocatorT(), p, where) {}
  template <typename A = AllocatorT, detail::if_allocator<A> = 0>
  unsampled_image(source data, image_format format, const range<Dimensions>& size, AllocatorT allocator,
                  props p = {}, location where = location::current())
      : base(data, detail::shape_of_image(format, size), allocator, p, where) {}
  unsampled_image(source data, image_format format, const range<Dimensions>& size, pitches pitch,
                  props p = {}, location where = location::current())
      : unsampled_image(data, format, size, pitch, AllocatorT(), p, where) {}
  template <typename A = AllocatorT, detail::if_allocator<A> = 0>
  unsampled_image(source data, image_format format, const range<Dimensions>& size, pitches pitch,
                  AllocatorT allocator, props p = {}, location where = location::current())
      : base(data, detail::shape_of_image(format, size, pitch), allocator, p, where) {}

  template <typename DataT, access_mode Mode = detail::default_access_mode<DataT>,
            image_target Target = image_target::device>
  unsampled_image_accessor<DataT, Dimensions, Mode, Target> get_access(handler& group, props p = {},
                                                                       location where = location::current()) {
    return {*this, group, p, where};
  }
  template <typename DataT, access_mode Mode = detail::default_access_mode<DataT>>
  host_unsampled_image_accessor<DataT, Dimensions, Mode> get_host_access(
      props p = {}, location where = location::current()) {
    return {*this, p, where};
  }

  template <typename Destination = std::nullptr_t>
  void set_final_data(Destination destination = nullptr) {
    if constexpr (std::is_convertible_v<Destination, void*>) {
      detail::set_final_data(*this->impl_, {destination, nullptr});
    } else if constexpr (detail::is_weak_or_shared_ptr<Destination>) {
      detail::set_final_data(*this->impl_, detail::final_data_for<std::byte>(std::move(destination)));
    } else {
      using element = typename detail::written_element<Destination>::type;
      detail::set_final_data(*this->impl_, detail::final_data_for<element>(std::move(destination)));
    }
  }
  void set_write_back(bool flag = true) { detail::set_write_back(*this->impl_, flag); }

 private:
  friend detail::impl_access;
  unsampled_image(std::shared_ptr<detail::buffer_impl> impl, const detail::image_shape& shape)
      : base(std::move(impl), shape, AllocatorT()) {}
};

template <int Dimensions = 1, typename AllocatorT = image_allocator>
class sampled_image
    : public detail::image_base<sampled_image<Dimensions, AllocatorT>, Dimensions, AllocatorT> {
  using base = detail::image_base<sampled_image, Dimensions, AllocatorT>;
  using source = const detail::texel_source<const void>&;
  using pitches = const detail::pitch_parameter<Dimensions>&;
  using props = const property_list&;
  using location = detail::source_location;

 public:
  sampled_image(source data, image_format format, image_sampler sampler, const range<Dimensions>& size,
                props p = {}, location where = location::current())
      : sampled_image(data, format, sampler, size, AllocatorT(), p, where) {}
  template <typename A = AllocatorT, detail::if_allocator<A> = 0>
  sampled_image(source data, image_format format, image_sampler sampler, const range<Dimensions>& size,
                AllocatorT allocator, props p = {}, location where = location::current())
      : base(data, detail::shape_of_image(format, size), allocator, p, where), sampler_(sampler) {}
  sampled_image(source data, image_format format, image_sampler sampler, const range<Dimensions>& size,
                pitches pitch, props p = {}, location where = location::current())
      : sampled_image(data, format, sampler, size, pitch, AllocatorT(), p, where) {}
  template <typename A = AllocatorT, detail::if_allocator<A> = 0>
  sampled_image(source data, image_format format, image_sampler sampler, const range<Dimensions>& size,
                pitches pitch, AllocatorT allocator, props p = {}, location where = location::current())
      : base(data, detail::shape_of_image(format, size, pitch), allocator, p, where), sampler_(sampler) {}

  template <typename DataT, image_target Target = image_target::device>
  sampled_image_accessor<DataT, Dimensions, Target> get_access(handler& group, props p = {},
                                                               location where = location::current()) {
    return {*this, group, p, where};
  }
  template <typename DataT>
  host_sampled_image_accessor<DataT, Dimensions> get_host_access(props p = {},
                                                                 location where = location::current()) {
    return {*this, p, where};
  }

 private:
  template <typename, int>
  friend class detail::sampled_access;
  friend detail::impl_access;
  sampled_image(std::shared_ptr<detail::buffer_impl> impl, const detail::image_shape& shape,
                image_sampler sampler)
      : base(std::move(impl), shape, AllocatorT()), sampler_(sampler) {}

  image_sampler sampler_;
};

namespace ext::sluice {

/// Names an image in reports, graph dumps and traces.
template <typename Image, int Dimensions, typename Allocator>
void set_name(const sycl::detail::image_base<Image, Dimensions, Allocator>& named, std::string name) {
  sycl::detail::set_name(*sycl::detail::impl_access::impl(named), std::move(name));
}

}  // namespace ext::sluice
}  // namespace sycl

template <int Dimensions, typename Allocator>
struct std::hash<sycl::unsampled_image<Dimensions, Allocator>> : sycl::detail::handle_hash {};
template <int Dimensions, typename Allocator>
struct std::hash<sycl::sampled_image<Dimensions, Allocator>> : sycl::detail::handle_hash {};
