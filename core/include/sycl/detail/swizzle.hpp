#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sycl/access.hpp>
#include <sycl/detail/convert.hpp>
#include <sycl/detail/elementwise.hpp>
#include <sycl/detail/type_traits.hpp>

namespace sycl::detail {

/// Up to 16 element indexes, four bits each, the first lowest.
using index_list = std::uint64_t;

constexpr int index_at(index_list list, int position) noexcept {
  return static_cast<int>((list >> (4 * position)) & 15U);
}

/// The list `first, first + step, ...`. An index beyond `size` repeats the one before it.
constexpr index_list progression(int first, int step, int size) noexcept {
  index_list list = 0;
  for (int position = 0, index = first; position < 16; ++position) {
    list |= static_cast<index_list>(index) << (4 * position);
    if (index + step < size) index += step;
  }
  return list;
}

constexpr bool is_vec_size(int size) noexcept { return (size >= 1 && size <= 4) || size == 8 || size == 16; }

namespace operators {
template <typename T, int Size, bool Distinct>
class swizzled_vec;
}

template <typename T, int Size, bool Distinct>
struct shape<operators::swizzled_vec<T, Size, Distinct>> : shape<vec<std::remove_const_t<T>, Size>> {};

namespace operators {

/// The members that vec and its swizzles share. `Derived` provides `operator[]`, and `view`, which picks
/// elements by an index_list.
template <typename Derived, typename T, int Size>
class vec_interface : public elementwise<Derived> {
  static_assert(is_vec_size(Size), "a vec has 1, 2, 3, 4, 8 or 16 elements");

  constexpr Derived& self() noexcept { return static_cast<Derived&>(*this); }
  constexpr const Derived& self() const noexcept { return static_cast<const Derived&>(*this); }

  template <int... Indexes, typename Self>
  static constexpr auto pick(Self& from) noexcept {
    static_assert(((Indexes >= 0 && Indexes < Size) && ...), "the vec has no such element");
    constexpr bool distinct = ((1 << Indexes) + ...) == ((1 << Indexes) | ...);
    index_list list = 0;
    int shift = -4;
    ((list |= static_cast<index_list>(Indexes) << (shift += 4)), ...);
    return from.template view<sizeof...(Indexes), distinct>(list);
  }

  template <int First, int Step, typename Self>
  static constexpr auto pick_half(Self& from) noexcept {
    static_assert(Size > 1, "a vec of one element has no halves");
    constexpr index_list list = progression(First, Step, Size);
    return from.template view<(Size + 1) / 2, true>(list);
  }

  template <int Index>
  static constexpr int checked() noexcept {
    static_assert(Index < Size, "the vec has no such element");
    return Index;
  }

 public:
  using element_type = T;
  using value_type = T;

  static constexpr std::size_t size() noexcept { return Size; }
  static constexpr std::size_t byte_size() noexcept { return sizeof(T) * (Size == 3 ? 4 : Size); }
  constexpr std::size_t get_count() const noexcept { return size(); }
  constexpr std::size_t get_size() const noexcept { return byte_size(); }

  constexpr operator conversion_if<Size == 1, T>() const { return self()[0]; }
  /// For the casts that the conversion above cannot reach.
  template <typename U,
            require<Size == 1 && !std::is_same_v<U, T> &&
                    (std::is_enum_v<U> || (std::is_arithmetic_v<U> && !std::is_arithmetic_v<T>))> = 0>
  explicit constexpr operator U() const {
    return static_cast<U>(self()[0]);
  }

  template <typename ConvertT, rounding_mode RoundingMode = rounding_mode::automatic>
  vec<ConvertT, Size> convert() const {
    return detail::transform<vec<ConvertT, Size>>(
        [](T element) { return detail::convert<ConvertT, RoundingMode>(element); }, self());
  }

  template <typename AsT>
  AsT as() const {
    static_assert(sizeof(AsT) == byte_size(), "as() needs a type of the same size");
    return sycl::bit_cast<AsT>(vec<T, Size>(self()));
  }

  // A multi_ptr converts to the pointer. The template parameters are for programs that spell them out.
  template <access::address_space = access::address_space::generic_space,
            access::decorated = access::decorated::legacy>
  void store(std::size_t offset, T* pointer) const {
    for (int i = 0; i < Size; ++i) pointer[offset * Size + i] = self()[i];
  }
  /// As DPC++ allows.
  template <typename Accessor, typename = typename Accessor::template accessor_ptr<access::decorated::no>>
  void store(std::size_t offset, const Accessor& to) const {
    store(offset, to.template get_multi_ptr<access::decorated::no>().get());
  }

#define SLUICE_VIEW(name, ...)                                     \
  constexpr decltype(auto) name() noexcept { return __VA_ARGS__; } \
  constexpr decltype(auto) name() const noexcept { return __VA_ARGS__; }
#define SLUICE_ELEMENT(name, index) SLUICE_VIEW(name, self()[checked<index>()])
#define SLUICE_NUMBERED(digit) SLUICE_ELEMENT(s##digit, 0x##digit)

  template <int... Indexes>
  constexpr auto swizzle() noexcept {
    return pick<Indexes...>(self());
  }
  template <int... Indexes>
  constexpr auto swizzle() const noexcept {
    return pick<Indexes...>(self());
  }

  // clang-format off
  SLUICE_VIEW(lo, pick_half<0, 1>(self()))
  SLUICE_VIEW(hi, pick_half<(Size + 1) / 2, 1>(self()))
  SLUICE_VIEW(even, pick_half<0, 2>(self()))
  SLUICE_VIEW(odd, pick_half<1, 2>(self()))

  SLUICE_ELEMENT(x, 0) SLUICE_ELEMENT(y, 1) SLUICE_ELEMENT(z, 2) SLUICE_ELEMENT(w, 3)
  SLUICE_ELEMENT(r, 0) SLUICE_ELEMENT(g, 1) SLUICE_ELEMENT(b, 2) SLUICE_ELEMENT(a, 3)
  SLUICE_NUMBERED(0) SLUICE_NUMBERED(1) SLUICE_NUMBERED(2) SLUICE_NUMBERED(3)
  SLUICE_NUMBERED(4) SLUICE_NUMBERED(5) SLUICE_NUMBERED(6) SLUICE_NUMBERED(7)
  SLUICE_NUMBERED(8) SLUICE_NUMBERED(9) SLUICE_NUMBERED(A) SLUICE_NUMBERED(B)
  SLUICE_NUMBERED(C) SLUICE_NUMBERED(D) SLUICE_NUMBERED(E) SLUICE_NUMBERED(F)

#ifdef SYCL_SIMPLE_SWIZZLES
  // Every word of two to four letters over the alphabet p, q, u, v. SLUICE_WORDS_n adds the nth letter.
#define SLUICE_WORD(word, ...) SLUICE_VIEW(word, pick<__VA_ARGS__>(self()))
#define SLUICE_WORDS_4(p, q, u, v, word, ...)                                      \
  SLUICE_WORD(word, __VA_ARGS__)                                                   \
  SLUICE_WORD(word##p, __VA_ARGS__, 0) SLUICE_WORD(word##q, __VA_ARGS__, 1)        \
  SLUICE_WORD(word##u, __VA_ARGS__, 2) SLUICE_WORD(word##v, __VA_ARGS__, 3)
#define SLUICE_WORDS_3(p, q, u, v, word, i, j)                                              \
  SLUICE_WORD(word, i, j)                                                                   \
  SLUICE_WORDS_4(p, q, u, v, word##p, i, j, 0) SLUICE_WORDS_4(p, q, u, v, word##q, i, j, 1) \
  SLUICE_WORDS_4(p, q, u, v, word##u, i, j, 2) SLUICE_WORDS_4(p, q, u, v, word##v, i, j, 3)
#define SLUICE_WORDS_2(p, q, u, v, word, i)                                           \
  SLUICE_WORDS_3(p, q, u, v, word##p, i, 0) SLUICE_WORDS_3(p, q, u, v, word##q, i, 1) \
  SLUICE_WORDS_3(p, q, u, v, word##u, i, 2) SLUICE_WORDS_3(p, q, u, v, word##v, i, 3)
#define SLUICE_WORDS(p, q, u, v)                                    \
  SLUICE_WORDS_2(p, q, u, v, p, 0) SLUICE_WORDS_2(p, q, u, v, q, 1) \
  SLUICE_WORDS_2(p, q, u, v, u, 2) SLUICE_WORDS_2(p, q, u, v, v, 3)
  SLUICE_WORDS(x, y, z, w)
  SLUICE_WORDS(r, g, b, a)
#undef SLUICE_WORDS
#undef SLUICE_WORDS_2
#undef SLUICE_WORDS_3
#undef SLUICE_WORDS_4
#undef SLUICE_WORD
#endif
  // clang-format on

#undef SLUICE_NUMBERED
#undef SLUICE_ELEMENT
#undef SLUICE_VIEW
};

/// A view of some elements of a vec. The indexes are data, which the optimizer folds, and not template
/// arguments: all swizzles of one size share one instantiation of every member, operator and builtin.
template <typename T, int Size, bool Distinct>
class swizzled_vec : public vec_interface<swizzled_vec<T, Size, Distinct>, std::remove_const_t<T>, Size> {
  using element = std::remove_const_t<T>;
  using value = vec<element, Size>;
  static constexpr bool is_assignable = Distinct && !std::is_const_v<T>;

 public:
  swizzled_vec(const swizzled_vec&) = default;

  constexpr T& operator[](int index) const noexcept { return elements_[index_at(indexes_, index)]; }

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the source is read whole first.
  constexpr const swizzled_vec& operator=(const swizzled_vec& source) const { return assign(source); }
  template <typename Source, require<is_assignable && joins<Source, value>> = 0>
  constexpr const swizzled_vec& operator=(const Source& source) const {
    return assign(value(source));
  }
  template <bool Assignable = is_assignable, require<Assignable> = 0>
  constexpr const swizzled_vec& operator=(const value& source) const {
    return assign(source);
  }

  template <access::address_space = access::address_space::generic_space,
            access::decorated = access::decorated::legacy>
  void load(std::size_t offset, const element* pointer) const {
    value loaded;
    loaded.load(offset, pointer);
    assign(loaded);
  }

 private:
  template <typename, int>
  friend class sycl::vec;
  template <typename, int, bool>
  friend class swizzled_vec;
  friend vec_interface<swizzled_vec, element, Size>;

  constexpr swizzled_vec(T* elements, index_list indexes) noexcept : elements_(elements), indexes_(indexes) {}

  template <int Count, bool AreDistinct>
  constexpr swizzled_vec<T, Count, AreDistinct> view(index_list positions) const noexcept {
    index_list composed = 0;
    for (int i = 0; i < Count; ++i) {
      composed |= static_cast<index_list>(index_at(indexes_, index_at(positions, i))) << (4 * i);
    }
    return {elements_, composed};
  }

  /// Works from a copy, since the source may overlap this view. Goes backwards, so that the undefined last
  /// element of a half of three elements is overwritten.
  constexpr const swizzled_vec& assign(const value& source) const {
    static_assert(is_assignable,
                  "a swizzle of a const vec, or one that repeats an element, cannot be changed");
    const value copy = source;
    for (int i = Size - 1; i >= 0; --i) (*this)[i] = copy[i];
    return *this;
  }

  T* elements_;
  index_list indexes_;
};

}  // namespace operators
}  // namespace sycl::detail
