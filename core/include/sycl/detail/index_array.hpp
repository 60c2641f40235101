#pragma once

#include <cstddef>
#include <type_traits>

namespace sycl::detail {

template <typename T>
inline constexpr bool is_index_scalar =
    std::is_integral_v<T> || (std::is_enum_v<T> && std::is_convertible_v<T, std::size_t>);

/// The elements and operators that `range` and `id` share.
///
/// Elements are visited without loops: at -O2 a loop over three elements may survive until after the
/// vectorizer has given up on the kernel around it.
template <typename Derived, int Dimensions>
class index_array {
  static_assert(Dimensions >= 1 && Dimensions <= 3, "SYCL index spaces have 1, 2 or 3 dimensions");

  // In one dimension, arithmetic with a floating-point number is that of the single element.
  template <typename T>
  using if_number =
      std::enable_if_t<is_index_scalar<T> || (Dimensions == 1 && std::is_floating_point_v<T>), int>;
  template <typename T>
  using if_scalar = std::enable_if_t<is_index_scalar<T>, int>;
  template <typename T>
  using if_number_in_1d = std::enable_if_t<Dimensions == 1, if_number<T>>;

 public:
  static constexpr int dimensions = Dimensions;

  constexpr std::size_t get(int dimension) const noexcept { return values_[dimension]; }
  constexpr std::size_t& operator[](int dimension) noexcept { return values_[dimension]; }
  constexpr std::size_t operator[](int dimension) const noexcept { return values_[dimension]; }

  friend constexpr bool operator==(const Derived& a, const Derived& b) noexcept {
    return a[0] == b[0] && a[Dimensions / 2] == b[Dimensions / 2] && a[Dimensions - 1] == b[Dimensions - 1];
  }
  friend constexpr bool operator!=(const Derived& a, const Derived& b) noexcept { return !(a == b); }

#define SLUICE_INDEX_EQUALITY(op)                                          \
  template <typename T, if_number_in_1d<T> = 0>                            \
  friend constexpr bool operator op(const Derived& a, T b) noexcept {      \
    using common = std::conditional_t<is_index_scalar<T>, std::size_t, T>; \
    return static_cast<common>(a[0]) op static_cast<common>(b);            \
  }                                                                        \
  template <typename T, if_number_in_1d<T> = 0>                            \
  friend constexpr bool operator op(T a, const Derived& b) noexcept {      \
    return b op a;                                                         \
  }
  SLUICE_INDEX_EQUALITY(==)
  SLUICE_INDEX_EQUALITY(!=)
#undef SLUICE_INDEX_EQUALITY

#define SLUICE_INDEX_BINARY(op)                                                       \
  friend constexpr Derived operator op(const Derived& a, const Derived& b) noexcept { \
    Derived result;                                                                   \
    result[0] = a[0] op b[0];                                                         \
    if constexpr (Dimensions > 1) result[1] = a[1] op b[1];                           \
    if constexpr (Dimensions > 2) result[2] = a[2] op b[2];                           \
    return result;                                                                    \
  }                                                                                   \
  template <typename T, if_number<T> = 0>                                             \
  friend constexpr auto operator op(const Derived& a, T b) noexcept {                 \
    if constexpr (is_index_scalar<T>) {                                               \
      return a op filled(static_cast<std::size_t>(b));                                \
    } else {                                                                          \
      return static_cast<T>(a[0]) op b;                                               \
    }                                                                                 \
  }                                                                                   \
  template <typename T, if_number<T> = 0>                                             \
  friend constexpr auto operator op(T a, const Derived& b) noexcept {                 \
    if constexpr (is_index_scalar<T>) {                                               \
      return filled(static_cast<std::size_t>(a)) op b;                                \
    } else {                                                                          \
      return a op static_cast<T>(b[0]);                                               \
    }                                                                                 \
  }
#define SLUICE_INDEX_ARITHMETIC(op)                                                                         \
  SLUICE_INDEX_BINARY(op)                                                                                   \
  friend constexpr Derived& operator op## = (Derived & a, const Derived& b) noexcept { return a = a op b; } \
  template <typename T, if_scalar<T> = 0>                                                                   \
  friend constexpr Derived& operator op## = (Derived & a, T b) noexcept {                                   \
    return a = a op b;                                                                                      \
  }
  SLUICE_INDEX_ARITHMETIC(+)
  SLUICE_INDEX_ARITHMETIC(-)
  SLUICE_INDEX_ARITHMETIC(*)
  SLUICE_INDEX_ARITHMETIC(/)
  SLUICE_INDEX_ARITHMETIC(%)
  SLUICE_INDEX_ARITHMETIC(<<)
  SLUICE_INDEX_ARITHMETIC(>>)
  SLUICE_INDEX_ARITHMETIC(&)
  SLUICE_INDEX_ARITHMETIC(|)
  SLUICE_INDEX_ARITHMETIC(^)
  SLUICE_INDEX_BINARY(&&)
  SLUICE_INDEX_BINARY(||)
  SLUICE_INDEX_BINARY(<)
  SLUICE_INDEX_BINARY(>)
  SLUICE_INDEX_BINARY(<=)
  SLUICE_INDEX_BINARY(>=)
#undef SLUICE_INDEX_ARITHMETIC
#undef SLUICE_INDEX_BINARY

  friend constexpr Derived operator+(const Derived& a) noexcept { return a; }
  friend constexpr Derived operator-(const Derived& a) noexcept { return Derived() - a; }
  friend constexpr Derived& operator++(Derived& a) noexcept { return a += filled(1); }
  friend constexpr Derived& operator--(Derived& a) noexcept { return a -= filled(1); }
  friend constexpr Derived operator++(Derived& a, int) noexcept { return ++a - filled(1); }
  friend constexpr Derived operator--(Derived& a, int) noexcept { return --a + filled(1); }

  /// Every element equal to `value`.
  static constexpr Derived filled(std::size_t value) noexcept {
    Derived result;
    result[0] = result[Dimensions / 2] = result[Dimensions - 1] = value;
    return result;
  }

 protected:
  template <typename... Values>
  constexpr explicit index_array(std::size_t first, Values... others) noexcept : values_{first, others...} {}

 private:
  std::size_t values_[Dimensions];
};

}  // namespace sycl::detail
