#pragma once

#include <iterator>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <sycl/detail/buffer_core.hpp>
#include <sycl/host_accessor.hpp>
#include <sycl/memory_properties.hpp>

namespace sycl {

template <typename T>
using buffer_allocator = std::allocator<T>;

namespace detail {

template <typename Container, typename T>
using if_contiguous_container_of = std::enable_if_t<
    std::is_convertible_v<std::remove_pointer_t<decltype(std::data(std::declval<Container&>()))> (*)[],
                          const T (*)[]>,
    decltype(std::size(std::declval<Container&>()), 0)>;

template <typename Iterator>
using if_iterator = std::enable_if_t<
    std::is_base_of_v<std::input_iterator_tag, typename std::iterator_traits<Iterator>::iterator_category>,
    int>;

template <typename Allocator>
using if_allocator = decltype(std::declval<Allocator&>().allocate(1), 0);

}  // namespace detail

template <typename T, int Dimensions = 1, typename AllocatorT = buffer_allocator<std::remove_const_t<T>>>
class buffer
    : public detail::shared_handle<buffer<T, Dimensions, AllocatorT>, detail::buffer_impl>,
      public detail::property_interface<buffer<T, Dimensions, AllocatorT>, detail::property_owner::buffer> {
  using handle = detail::shared_handle<buffer, detail::buffer_impl>;
  using element = std::remove_const_t<T>;
  using extent = const range<Dimensions>&;
  using props = const property_list&;
  using location = detail::source_location;
  using use = detail::host_source::use;

  template <typename U, int N>
  using reinterpreted =
      buffer<U, N, typename std::allocator_traits<AllocatorT>::template rebind_alloc<std::remove_const_t<U>>>;

 public:
  using value_type = T;
  using reference = T&;
  using const_reference = const T&;
  using allocator_type = AllocatorT;

  buffer(extent size, props p = {}, location where = location::current())
      : buffer(size, AllocatorT(), p, where) {}
  buffer(extent size, AllocatorT allocator, props p = {}, location where = location::current())
      : buffer(use::none, nullptr, nullptr, size, allocator, p, where) {}

  buffer(T* data, extent size, props p = {}, location where = location::current())
      : buffer(data, size, AllocatorT(), p, where) {}
  buffer(T* data, extent size, AllocatorT allocator, props p = {}, location where = location::current())
      : buffer(in_place, data, nullptr, size, allocator, p, where) {}

  template <typename U = T, std::enable_if_t<!std::is_const_v<U>, int> = 0>
  buffer(const element* data, extent size, props p = {}, location where = location::current())
      : buffer(data, size, AllocatorT(), p, where) {}
  template <typename U = T, std::enable_if_t<!std::is_const_v<U>, int> = 0>
  buffer(const element* data, extent size, AllocatorT allocator, props p = {},
         location where = location::current())
      : buffer(use::copy, data, nullptr, size, allocator, p, where) {}

  buffer(const std::shared_ptr<T>& data, extent size, props p = {}, location where = location::current())
      : buffer(data, size, AllocatorT(), p, where) {}
  buffer(const std::shared_ptr<T>& data, extent size, AllocatorT allocator, props p = {},
         location where = location::current())
      : buffer(in_place, data.get(), data, size, allocator, p, where) {}
  buffer(const std::shared_ptr<T[]>& data, extent size, props p = {}, location where = location::current())
      : buffer(data, size, AllocatorT(), p, where) {}
  buffer(const std::shared_ptr<T[]>& data, extent size, AllocatorT allocator, props p = {},
         location where = location::current())
      : buffer(in_place, data.get(), data, size, allocator, p, where) {}
  // A unique_ptr converts to both kinds of shared_ptr in some standard libraries.
  template <typename U, typename Deleter>
  buffer(std::unique_ptr<U, Deleter>&& data, extent size, props p = {}, location where = location::current())
      : buffer(std::shared_ptr<U>(std::move(data)), size, p, where) {}

  template <typename Container, detail::if_contiguous_container_of<Container, T> = 0, int N = Dimensions,
            std::enable_if_t<N == 1, int> = 0>
  buffer(Container& container, props p = {}, location where = location::current())
      : buffer(container, AllocatorT(), p, where) {}
  template <typename Container, detail::if_contiguous_container_of<Container, T> = 0, int N = Dimensions,
            std::enable_if_t<N == 1, int> = 0>
  buffer(Container& container, AllocatorT allocator, props p = {}, location where = location::current())
      : buffer(std::data(container), range<1>(std::size(container)), allocator, p, where) {}

  template <typename Iterator, detail::if_iterator<Iterator> = 0>
  buffer(Iterator first, Iterator last, props p = {}, location where = location::current())
      : buffer(first, last, AllocatorT(), p, where) {}
  template <typename Iterator, detail::if_iterator<Iterator> = 0>
  buffer(Iterator first, Iterator last, AllocatorT allocator, props p = {},
         location where = location::current())
      : buffer(copy_of(first, last, allocator, p, where)) {}

  buffer(buffer& parent, const id<Dimensions>& origin, extent size)
      : buffer(detail::make_sub_buffer(*parent.impl_, shape_of(parent.range_, size, origin)), size,
               parent.allocator_) {}

  range<Dimensions> get_range() const { return range_; }
  std::size_t size() const noexcept { return range_.size(); }
  std::size_t byte_size() const noexcept { return size() * sizeof(T); }
  std::size_t get_count() const { return size(); }
  std::size_t get_size() const { return byte_size(); }
  AllocatorT get_allocator() const { return allocator_; }
  bool is_sub_buffer() const { return detail::is_sub_buffer(*this->impl_); }

  template <access_mode Mode = detail::default_access_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler& group, location where = location::current()) {
    return {{*this, where}, group};
  }
  template <access_mode Mode = detail::default_access_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler& group, range<Dimensions> accessed,
                                                   id<Dimensions> offset = {},
                                                   location where = location::current()) {
    return {{*this, where}, group, accessed, offset};
  }
  template <access_mode Mode>
  accessor<T, Dimensions, Mode, target::host_buffer> get_access(location where = location::current()) {
    return {*this, where};
  }
  template <access_mode Mode>
  accessor<T, Dimensions, Mode, target::host_buffer> get_access(range<Dimensions> accessed,
                                                                id<Dimensions> offset = {},
                                                                location where = location::current()) {
    return {{*this, where}, accessed, offset};
  }

  // A parameter pack would leave no room for the location, so these count their arguments.
#define SLUICE_FORWARD_TO(function, type)                                                                    \
  template <typename A, typename Result = decltype(type(std::declval<buffer&>(), std::declval<A>()))>        \
  Result function(A&& a, location where = location::current()) {                                             \
    return Result({*this, where}, a);                                                                        \
  }                                                                                                          \
  template <typename A, typename B,                                                                          \
            typename Result = decltype(type(std::declval<buffer&>(), std::declval<A>(), std::declval<B>()))> \
  Result function(A&& a, B&& b, location where = location::current()) {                                      \
    return Result({*this, where}, a, b);                                                                     \
  }                                                                                                          \
  template <typename A, typename B, typename C,                                                              \
            typename Result = decltype(type(std::declval<buffer&>(), std::declval<A>(), std::declval<B>(),   \
                                            std::declval<C>()))>                                             \
  Result function(A&& a, B&& b, C&& c, location where = location::current()) {                               \
    return Result({*this, where}, a, b, c);                                                                  \
  }                                                                                                          \
  template <typename A, typename B, typename C, typename D,                                                  \
            typename Result = decltype(type(std::declval<buffer&>(), std::declval<A>(), std::declval<B>(),   \
                                            std::declval<C>(), std::declval<D>()))>                          \
  Result function(A&& a, B&& b, C&& c, D&& d, location where = location::current()) {                        \
    return Result({*this, where}, a, b, c, d);                                                               \
  }
  SLUICE_FORWARD_TO(get_access, accessor)
  SLUICE_FORWARD_TO(get_host_access, host_accessor)
#undef SLUICE_FORWARD_TO

  template <typename Tag>
  auto get_access(handler& group, range<Dimensions> accessed, id<Dimensions> offset, Tag tag, props p,
                  location where = location::current()) {
    return decltype(accessor(*this, tag))({*this, where}, group, accessed, offset, p);
  }
  template <typename... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
  accessor<T, Dimensions> get_access() {
    return *this;
  }
  host_accessor<T, Dimensions> get_host_access(location where = location::current()) {
    return {*this, where};
  }

  template <typename Destination = std::nullptr_t>
  void set_final_data(Destination destination = nullptr) {
    detail::set_final_data(*this->impl_, detail::final_data_for<element>(std::move(destination)));
  }
  void set_write_back(bool flag = true) { detail::set_write_back(*this->impl_, flag); }

  template <typename U, int N>
  reinterpreted<U, N> reinterpret(range<N> size) const {
    using result = reinterpreted<U, N>;
    return result(detail::reinterpret_buffer(*this->impl_, result::shape_of(size, size, {})), size,
                  typename result::allocator_type(allocator_));
  }
  template <typename U, int N = Dimensions,
            std::enable_if_t<N == 1 || (N == Dimensions && sizeof(U) == sizeof(T)), int> = 0>
  reinterpreted<U, N> reinterpret() const {
    if constexpr (N == 1) {
      return reinterpret<U, 1>(range<1>(byte_size() / sizeof(U)));
    } else {
      return reinterpret<U, N>(range_);
    }
  }

 private:
  template <typename, int, typename>
  friend class buffer;
  friend detail::impl_access;

  static constexpr use in_place = std::is_const_v<T> ? use::read_only : use::write_back;

  buffer(std::shared_ptr<detail::buffer_impl> impl, extent size, AllocatorT allocator)
      : handle(std::move(impl)), range_(size), allocator_(std::move(allocator)) {}
  buffer(use how, const void* data, std::shared_ptr<const void> shared, extent size,
         const AllocatorT& allocator, props p, location where)
      : buffer(detail::make_buffer(shape_of(size, size, {}), alignof(T),
                                   {how, data, std::move(shared), storage_for(allocator, size)}, p, where),
               size, allocator) {}

  static detail::access_shape shape_of(extent whole, extent part, const id<Dimensions>& origin) noexcept {
    return detail::buffer_window<Dimensions>{{}, whole, part, origin}.shape(sizeof(T));
  }

  static auto storage_for([[maybe_unused]] const AllocatorT& allocator, [[maybe_unused]] extent size) {
    if constexpr (std::is_same_v<AllocatorT, buffer_allocator<element>>) {
      return nullptr;
    } else {
      return detail::storage_from(allocator, size.size() * sizeof(T));
    }
  }

  template <typename Iterator>
  static buffer copy_of(Iterator first, Iterator last, const AllocatorT& allocator, props p, location where) {
    static_assert(Dimensions == 1, "Only a buffer of one dimension can be made from iterators.");
    using category = typename std::iterator_traits<Iterator>::iterator_category;
    if constexpr (std::is_base_of_v<std::forward_iterator_tag, category>) {
      buffer copy(range<1>(static_cast<std::size_t>(std::distance(first, last))), allocator, p, where);
      std::uninitialized_copy(first, last, static_cast<element*>(detail::initial_storage(*copy.impl_)));
      return copy;
    } else {
      const std::vector<element> read_once(first, last);
      return copy_of(read_once.begin(), read_once.end(), allocator, p, where);
    }
  }

  const property_list& properties() const noexcept { return detail::properties_of(*this->impl_); }

  range<Dimensions> range_;
  AllocatorT allocator_;
};

template <typename Iterator, typename Allocator, detail::if_iterator<Iterator> = 0,
          detail::if_allocator<Allocator> = 0>
buffer(Iterator, Iterator, Allocator, const property_list& = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1, Allocator>;
template <typename Iterator, detail::if_iterator<Iterator> = 0>
buffer(Iterator, Iterator, const property_list& = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1>;

template <typename T, int Dimensions, typename Allocator, detail::if_allocator<Allocator> = 0>
buffer(const T*, const range<Dimensions>&, Allocator, const property_list& = {})
    -> buffer<T, Dimensions, Allocator>;
template <typename T, int Dimensions>
buffer(const T*, const range<Dimensions>&, const property_list& = {}) -> buffer<T, Dimensions>;
template <typename T, int Dimensions, typename Allocator, detail::if_allocator<Allocator> = 0>
buffer(T*, const range<Dimensions>&, Allocator, const property_list& = {})
    -> buffer<T, Dimensions, Allocator>;
template <typename T, int Dimensions>
buffer(T*, const range<Dimensions>&, const property_list& = {}) -> buffer<T, Dimensions>;

template <typename Container, typename Allocator, detail::if_allocator<Allocator> = 0,
          detail::if_contiguous_container_of<Container, typename Container::value_type> = 0>
buffer(Container&, Allocator, const property_list& = {})
    -> buffer<typename Container::value_type, 1, Allocator>;
template <typename Container,
          detail::if_contiguous_container_of<Container, typename Container::value_type> = 0>
buffer(Container&, const property_list& = {}) -> buffer<typename Container::value_type, 1>;

namespace ext::sluice {

/// Names a buffer, with all its sub-buffers, in reports, graph dumps and traces.
template <typename T, int Dimensions, typename Allocator>
void set_name(const buffer<T, Dimensions, Allocator>& named, std::string name) {
  sycl::detail::set_name(*sycl::detail::impl_access::impl(named), std::move(name));
}

}  // namespace ext::sluice
}  // namespace sycl

template <typename T, int Dimensions, typename Allocator>
struct std::hash<sycl::buffer<T, Dimensions, Allocator>> : sycl::detail::handle_hash {};
