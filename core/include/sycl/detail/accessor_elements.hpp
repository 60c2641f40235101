#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

#include <sycl/access.hpp>
#include <sycl/atomic.hpp>
#include <sycl/detail/checker_hooks.hpp>
#include <sycl/id.hpp>
#include <sycl/multi_ptr.hpp>
#include <sycl/range.hpp>

/// Subscripts, sizes and iterators, written once for every kind of accessor.
namespace sycl::detail {

/// An accessor of no dimensions is laid out as one of a single element.
template <int Dimensions>
inline constexpr int layout_dimensions = Dimensions == 0 ? 1 : Dimensions;

/// Walks the elements of a range that need not be contiguous, with the last dimension varying fastest.
template <typename T, int Dimensions>
class strided_iterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_const_t<T>;
  using difference_type = std::ptrdiff_t;
  using pointer = T*;
  using reference = T&;

  strided_iterator() = default;
  strided_iterator(T* first, range<Dimensions> walked, range<Dimensions> extent, difference_type position)
      : first_(first), walked_(walked), extent_(extent), position_(position) {}
  template <typename U, std::enable_if_t<std::is_same_v<const U, T> && !std::is_const_v<U>, int> = 0>
  strided_iterator(const strided_iterator<U, Dimensions>& other)
      : strided_iterator(other.first_, other.walked_, other.extent_, other.position_) {}

  reference operator*() const {
    const auto position = static_cast<std::size_t>(position_);
    return first_[walked_ == extent_ ? position : linearize(delinearize(position, walked_), extent_)];
  }
  pointer operator->() const { return __builtin_addressof(**this); }
  reference operator[](difference_type n) const { return *(*this + n); }

  strided_iterator& operator+=(difference_type n) {
    position_ += n;
    return *this;
  }
  strided_iterator& operator-=(difference_type n) { return *this += -n; }
  strided_iterator& operator++() { return *this += 1; }
  strided_iterator& operator--() { return *this -= 1; }
  strided_iterator operator++(int) { return ++*this - 1; }
  strided_iterator operator--(int) { return --*this + 1; }

  friend strided_iterator operator+(strided_iterator it, difference_type n) { return it += n; }
  friend strided_iterator operator+(difference_type n, strided_iterator it) { return it += n; }
  friend strided_iterator operator-(strided_iterator it, difference_type n) { return it -= n; }
  friend difference_type operator-(const strided_iterator& a, const strided_iterator& b) {
    return a.position_ - b.position_;
  }
  friend bool operator==(const strided_iterator& a, const strided_iterator& b) { return a - b == 0; }
  friend bool operator!=(const strided_iterator& a, const strided_iterator& b) { return a - b != 0; }
  friend bool operator<(const strided_iterator& a, const strided_iterator& b) { return a - b < 0; }
  friend bool operator>(const strided_iterator& a, const strided_iterator& b) { return a - b > 0; }
  friend bool operator<=(const strided_iterator& a, const strided_iterator& b) { return a - b <= 0; }
  friend bool operator>=(const strided_iterator& a, const strided_iterator& b) { return a - b >= 0; }

 private:
  template <typename, int>
  friend class strided_iterator;

  T* first_ = nullptr;
  range<Dimensions> walked_;
  range<Dimensions> extent_;
  difference_type position_ = 0;
};

template <typename Atomic>
struct legacy_atomic_pointer;
template <typename T, access::address_space Space>
struct legacy_atomic_pointer<atomic<T, Space>> {
  using type = multi_ptr<T, Space, access::decorated::legacy>;
};

/// `Element` is T&, or the legacy atomic that stands for it.
template <typename Element, typename T>
Element element_at(T* address) {
  if constexpr (std::is_reference_v<Element>) {
    return *address;
  } else {
    return Element(typename legacy_atomic_pointer<Element>::type(address));
  }
}

/// What `accessor[i]` gives while subscripts remain.
template <typename T, typename Element, int Remaining>
struct partial_subscript {
  T* first;
  std::size_t last_extent;

  decltype(auto) operator[](std::size_t index) const {
    if constexpr (Remaining == 1) {
      return element_at<Element>(first + index);
    } else {
      return partial_subscript<T, Element, 1>{first + index * last_extent, 0};
    }
  }
};

#if defined(__SLUICE_CHECKER__)
template <typename T, int Rank>
T* checked_address(T* first, const id<Rank>& index, const range<Rank>& accessed,
                   const range<Rank>& extent) noexcept {
  T* const element = first + linearize(index, extent);
  for (int d = 0; d != Rank; ++d) {
    if (index[d] >= accessed[d]) SLUICE_CHECK(stray_subscript(element, sizeof(T), index[d], accessed[d]));
  }
  return element;
}

/// A partial_subscript that keeps its `Given` subscripts apart, to compare each with its range.
template <typename T, typename Element, int Rank, int Given>
struct checked_subscript {
  T* first;
  id<Rank> given;
  range<Rank> accessed;
  range<Rank> extent;

  decltype(auto) operator[](std::size_t index) const {
    id<Rank> next = given;
    next[Given] = index;
    if constexpr (Given + 1 == Rank) {
      return element_at<Element>(detail::checked_address(first, next, accessed, extent));
    } else {
      return checked_subscript<T, Element, Rank, Given + 1>{first, next, accessed, extent};
    }
  }
};
#endif

/// `Derived` supplies first(), the address of element zero; accessed(), its range; and extent(), the range
/// of the memory that it lies in. `Contiguous` says that the two ranges are always equal.
template <typename Derived, typename T, int Dimensions, typename Element, bool Contiguous>
class accessor_elements {
  static constexpr int rank = layout_dimensions<Dimensions>;
  static constexpr bool walks_by_pointer = Contiguous || rank == 1;

  template <typename U>
  using iterator_to = std::conditional_t<walks_by_pointer, U*, strided_iterator<U, rank>>;
  template <int D>
  using if_indexed = std::enable_if_t<(D > 0), int>;

 public:
  using value_type = T;
  using reference = T&;
  using const_reference = const T&;
  using iterator = iterator_to<T>;
  using const_iterator = iterator_to<const T>;
  using reverse_iterator = std::reverse_iterator<iterator>;
  using const_reverse_iterator = std::reverse_iterator<const_iterator>;
  using difference_type = std::ptrdiff_t;
  using size_type = std::size_t;

  size_type size() const noexcept { return self().accessed().size(); }
  size_type byte_size() const noexcept { return size() * sizeof(T); }
  size_type max_size() const noexcept { return PTRDIFF_MAX / sizeof(T); }
  bool empty() const noexcept { return size() == 0; }
  std::size_t get_size() const noexcept { return byte_size(); }
  std::size_t get_count() const noexcept { return size(); }
  range<rank> get_range() const { return self().accessed(); }

  operator conversion_if<Dimensions == 0, Element>() const { return element_at<Element>(self().first()); }

  template <bool WithOffset, int D = Dimensions, if_indexed<D> = 0>
  Element operator[](const item<rank, WithOffset>& position) const {
    return (*this)[position.get_id()];
  }
#if defined(__SLUICE_CHECKER__)
  // The tag keeps the linker from taking an unchecked file's function instead.
  template <int D = Dimensions, if_indexed<D> = 0>
  [[gnu::abi_tag("checked")]] Element operator[](id<rank> index) const {
    return element_at<Element>(
        detail::checked_address(self().first(), index, self().accessed(), self().extent()));
  }
  template <int D = Dimensions, if_indexed<D> = 0>
  [[gnu::abi_tag("checked")]] decltype(auto) operator[](std::size_t index) const {
    return checked_subscript<T, Element, rank, 0>{
        self().first(), {}, self().accessed(), self().extent()}[index];
  }
#else
  template <int D = Dimensions, if_indexed<D> = 0>
  Element operator[](id<rank> index) const {
    return element_at<Element>(address_of(linearize(index, self().extent())));
  }
  template <int D = Dimensions, if_indexed<D> = 0>
  decltype(auto) operator[](std::size_t index) const {
    if constexpr (D == 1) {
      return element_at<Element>(address_of(index));
    } else {
      const range<rank> extent = self().extent();
      const std::size_t stride = D == 2 ? extent[1] : extent[1] * extent[D - 1];
      return partial_subscript<T, Element, D - 1>{self().first() + index * stride, extent[D - 1]};
    }
  }
#endif

  iterator begin() const noexcept {
    if constexpr (walks_by_pointer) {
      return self().first();
    } else {
      return iterator(self().first(), self().accessed(), self().extent(), 0);
    }
  }
  iterator end() const noexcept { return begin() + static_cast<difference_type>(size()); }
  const_iterator cbegin() const noexcept { return begin(); }
  const_iterator cend() const noexcept { return end(); }
  reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }
  const_reverse_iterator crbegin() const noexcept { return const_reverse_iterator(cend()); }
  const_reverse_iterator crend() const noexcept { return const_reverse_iterator(cbegin()); }

 private:
  const Derived& self() const noexcept { return static_cast<const Derived&>(*this); }

  T* address_of(std::size_t index) const noexcept {
#if !defined(__clang__)
    // Local memory. g++ folds an array's constant subscripts into its instructions. Sums of pointers it works
    // out ahead of a loop with barriers, and keeps on the stack of every fiber.
    if constexpr (Contiguous) return __builtin_addressof((*reinterpret_cast<T(*)[]>(self().first()))[index]);
#endif
    return self().first() + index;
  }
};

/// The parameter of the assignment that only a writable accessor of no dimensions has.
struct no_assignment {
  explicit no_assignment() = delete;
};
template <typename T, int Dimensions>
using assigned_value = std::conditional_t<Dimensions == 0 && !std::is_const_v<T>, T, no_assignment>;

/// The base of an accessor's std::hash.
struct accessor_hash {
  template <typename Accessor>
  std::size_t operator()(const Accessor& accessor) const noexcept {
    return static_cast<std::size_t>(identity_of(accessor).bits());
  }
};

}  // namespace sycl::detail
