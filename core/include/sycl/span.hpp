#pragma once

#include <array>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

#include <sycl/detail/type_traits.hpp>

namespace sycl {

inline constexpr std::size_t dynamic_extent = static_cast<std::size_t>(-1);

template <typename ElementType, std::size_t Extent = dynamic_extent>
class span;

namespace detail {

template <typename Range>
using range_element_t = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>;

/// The number of elements that the type of a contiguous range fixes.
template <typename Range>
inline constexpr std::size_t static_extent = dynamic_extent;
template <typename T, std::size_t N>
inline constexpr std::size_t static_extent<T[N]> = N;
template <typename T, std::size_t N>
inline constexpr std::size_t static_extent<std::array<T, N>> = N;
template <typename T, std::size_t N>
inline constexpr std::size_t static_extent<span<T, N>> = N;
template <typename Range>
inline constexpr std::size_t static_extent_of =
    static_extent<std::remove_cv_t<std::remove_reference_t<Range>>>;

template <typename T>
inline constexpr bool is_span = false;
template <typename T, std::size_t N>
inline constexpr bool is_span<span<T, N>> = true;

template <typename Iterator>
constexpr auto to_address(Iterator position) noexcept {
  if constexpr (std::is_pointer_v<Iterator>) {
    return position;
  } else {
    return detail::to_address(position.operator->());
  }
}

}  // namespace detail

/// C++20's std::span, for C++17 too.
template <typename ElementType, std::size_t Extent>
class span {
  template <typename T>
  static constexpr bool can_view = std::is_convertible_v<T (*)[], ElementType (*)[]>;
  template <typename Iterator>
  using if_iterator =
      detail::require<can_view<std::remove_reference_t<decltype(*std::declval<Iterator&>())>>>;
  // A temporary container may be viewed only as const.
  template <typename Range>
  using if_range = detail::require<can_view<detail::range_element_t<Range>> &&
                                   (std::is_lvalue_reference_v<Range> || std::is_const_v<ElementType> ||
                                    detail::is_span<std::remove_cv_t<Range>>)>;
  template <typename Range>
  static constexpr bool has_same_extent =
      Extent == dynamic_extent || Extent == detail::static_extent_of<Range>;

 public:
  using element_type = ElementType;
  using value_type = std::remove_cv_t<ElementType>;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using pointer = ElementType*;
  using const_pointer = const ElementType*;
  using reference = ElementType&;
  using const_reference = const ElementType&;
  using iterator = pointer;
  using reverse_iterator = std::reverse_iterator<iterator>;

  static constexpr size_type extent = Extent;

  template <size_type E = Extent, detail::require<E == 0 || E == dynamic_extent> = 0>
  constexpr span() noexcept {}
  constexpr span(pointer first, size_type count) noexcept : data_(first), size_(count) {}
  template <typename Iterator, if_iterator<Iterator> = 0>
  constexpr span(Iterator first, size_type count) : data_(detail::to_address(first)), size_(count) {}
  template <typename Iterator, typename End, if_iterator<Iterator> = 0, if_iterator<End> = 0>
  constexpr span(Iterator first, End last) : span(first, static_cast<size_type>(last - first)) {}

  // NOLINTBEGIN(bugprone-forwarding-reference-overload): for a span, these do what the copy constructor does.
  template <typename Range, if_range<Range> = 0, detail::require<has_same_extent<Range>> = 0>
  constexpr span(Range&& range) : data_(std::data(range)), size_(std::size(range)) {}
  template <typename Range, if_range<Range> = 0,
            detail::require<!has_same_extent<Range> && detail::static_extent_of<Range> == dynamic_extent> = 0>
  constexpr explicit span(Range&& range) : data_(std::data(range)), size_(std::size(range)) {}
  // NOLINTEND(bugprone-forwarding-reference-overload)

  template <size_type Count>
  constexpr span<ElementType, Count> first() const {
    return subspan<0, Count>();
  }
  template <size_type Count>
  constexpr span<ElementType, Count> last() const {
    static_assert(Count <= Extent, "the span has fewer elements");
    return {end() - Count, Count};
  }
  template <size_type Offset, size_type Count = dynamic_extent>
  constexpr auto subspan() const {
    static_assert(Offset <= Extent && (Count == dynamic_extent || Count <= Extent - Offset),
                  "the span has fewer elements");
    constexpr size_type rest = Extent == dynamic_extent ? dynamic_extent : Extent - Offset;
    return span<ElementType, (Count == dynamic_extent ? rest : Count)>(subspan(Offset, Count));
  }
  constexpr span<ElementType> first(size_type count) const { return {data_, count}; }
  constexpr span<ElementType> last(size_type count) const { return {end() - count, count}; }
  constexpr span<ElementType> subspan(size_type offset, size_type count = dynamic_extent) const {
    return {data_ + offset, count == dynamic_extent ? size() - offset : count};
  }

  constexpr size_type size() const noexcept { return Extent == dynamic_extent ? size_ : Extent; }
  constexpr size_type size_bytes() const noexcept { return size() * sizeof(ElementType); }
  [[nodiscard]] constexpr bool empty() const noexcept { return size() == 0; }

  constexpr reference operator[](size_type index) const { return data_[index]; }
  constexpr reference front() const { return data_[0]; }
  constexpr reference back() const { return data_[size() - 1]; }
  constexpr pointer data() const noexcept { return data_; }

  constexpr iterator begin() const noexcept { return data_; }
  constexpr iterator end() const noexcept { return data_ + size(); }
  constexpr reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  constexpr reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }

 private:
  pointer data_ = nullptr;
  size_type size_ = 0;
};

template <typename Iterator, typename EndOrSize>
span(Iterator, EndOrSize) -> span<std::remove_reference_t<decltype(*std::declval<Iterator&>())>>;
template <typename Range>
span(Range&&) -> span<detail::range_element_t<Range>, detail::static_extent_of<Range>>;

template <typename T, std::size_t Extent>
span<const std::byte, Extent == dynamic_extent ? Extent : Extent * sizeof(T)> as_bytes(
    span<T, Extent> elements) noexcept {
  return {reinterpret_cast<const std::byte*>(elements.data()), elements.size_bytes()};
}

template <typename T, std::size_t Extent, detail::require<!std::is_const_v<T>> = 0>
span<std::byte, Extent == dynamic_extent ? Extent : Extent * sizeof(T)> as_writable_bytes(
    span<T, Extent> elements) noexcept {
  return {reinterpret_cast<std::byte*>(elements.data()), elements.size_bytes()};
}

}  // namespace sycl
