#pragma once

#include <complex>
#include <iosfwd>
#include <type_traits>

#include <sycl/detail/type_traits.hpp>
#include <sycl/half.hpp>
#include <sycl/stream.hpp>

// sycl_ext_oneapi_complex. The arithmetic is that of std::complex, which works in kernels; in float for half.

namespace sycl::detail {

template <typename T>
using standard_complex = std::complex<std::conditional_t<std::is_same_v<T, half>, float, T>>;

/// The part type that a real argument stands for.
template <typename T>
using complex_part_t = std::enable_if_t<is_number<T>, std::conditional_t<std::is_integral_v<T>, double, T>>;

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <typename T>
class complex {
  static_assert(std::is_same_v<T, half> || std::is_same_v<T, float> || std::is_same_v<T, double>,
                "The parts of a complex are half, float or double.");
  using standard = sycl::detail::standard_complex<T>;
  using standard_part = typename standard::value_type;

 public:
  using value_type = T;

  constexpr complex(T real = T(), T imag = T()) : real_(real), imag_(imag) {}
  template <typename X>
  constexpr complex(const complex<X>& z) : real_(static_cast<T>(z.real())), imag_(static_cast<T>(z.imag())) {}
  template <typename X>
  constexpr complex(const std::complex<X>& z)
      : real_(static_cast<T>(z.real())), imag_(static_cast<T>(z.imag())) {}
  template <typename X>
  constexpr operator std::complex<X>() const {
    return {static_cast<X>(real_), static_cast<X>(imag_)};
  }

  constexpr T real() const { return real_; }
  constexpr T imag() const { return imag_; }
  void real(T value) { real_ = value; }
  void imag(T value) { imag_ = value; }
  complex& operator=(T real) { return *this = complex(real); }

  friend constexpr standard as_standard(const complex& z) { return {z.real_, z.imag_}; }

#define SLUICE_COMPLEX_OPERATOR(op)                                                                \
  friend complex operator op(const complex& z, const complex& w) {                                 \
    return as_standard(z) op as_standard(w);                                                       \
  }                                                                                                \
  friend complex operator op(const complex& z, T y) { return as_standard(z) op standard_part(y); } \
  friend complex operator op(T x, const complex& w) { return standard_part(x) op as_standard(w); } \
  friend complex& operator op## = (complex & z, T y) { return z = z op y; }                        \
  template <typename X>                                                                            \
  friend complex& operator op## = (complex & z, const complex<X>& w) {                             \
    return z = z op complex(w);                                                                    \
  }
  SLUICE_COMPLEX_OPERATOR(+)
  SLUICE_COMPLEX_OPERATOR(-)
  SLUICE_COMPLEX_OPERATOR(*)
  SLUICE_COMPLEX_OPERATOR(/)
#undef SLUICE_COMPLEX_OPERATOR
  friend complex operator+(const complex& z) { return z; }
  friend complex operator-(const complex& z) { return {-z.real_, -z.imag_}; }

  friend constexpr bool operator==(const complex& z, const complex& w) {
    return z.real_ == w.real_ && z.imag_ == w.imag_;
  }
  friend constexpr bool operator==(const complex& z, T y) { return z == complex(y); }
  friend constexpr bool operator==(T x, const complex& w) { return complex(x) == w; }
  friend constexpr bool operator!=(const complex& z, const complex& w) { return !(z == w); }
  friend constexpr bool operator!=(const complex& z, T y) { return !(z == y); }
  friend constexpr bool operator!=(T x, const complex& w) { return !(x == w); }

  template <typename Char, typename Traits>
  friend std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& in, complex& z) {
    if (standard read; in >> read) z = read;
    return in;
  }
  template <typename Char, typename Traits>
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                                      const complex& z) {
    return out << as_standard(z);
  }
  friend const stream& operator<<(const stream& out, const complex& z) {
    return out << '(' << z.real_ << ',' << z.imag_ << ')';
  }

 private:
  T real_;
  T imag_;
};

#define SLUICE_COMPLEX_FUNCTION(Result, name) \
  template <typename T>                       \
  Result name(const complex<T>& z) {          \
    return std::name(as_standard(z));         \
  }
/// One that also takes a real number.
#define SLUICE_NUMERIC_FUNCTION(Result, name)                         \
  SLUICE_COMPLEX_FUNCTION(Result, name)                               \
  template <typename X, typename T = sycl::detail::complex_part_t<X>> \
  Result name(X x) {                                                  \
    return experimental::name(complex<T>(static_cast<T>(x)));         \
  }
// clang-format off
SLUICE_NUMERIC_FUNCTION(T, real)          SLUICE_NUMERIC_FUNCTION(T, imag)          SLUICE_NUMERIC_FUNCTION(T, arg)
SLUICE_NUMERIC_FUNCTION(T, norm)          SLUICE_NUMERIC_FUNCTION(complex<T>, conj) SLUICE_NUMERIC_FUNCTION(complex<T>, proj)
SLUICE_COMPLEX_FUNCTION(T, abs)           SLUICE_COMPLEX_FUNCTION(complex<T>, exp)  SLUICE_COMPLEX_FUNCTION(complex<T>, log)
SLUICE_COMPLEX_FUNCTION(complex<T>, log10) SLUICE_COMPLEX_FUNCTION(complex<T>, sqrt)
SLUICE_COMPLEX_FUNCTION(complex<T>, sin)  SLUICE_COMPLEX_FUNCTION(complex<T>, cos)  SLUICE_COMPLEX_FUNCTION(complex<T>, tan)
SLUICE_COMPLEX_FUNCTION(complex<T>, asin) SLUICE_COMPLEX_FUNCTION(complex<T>, acos) SLUICE_COMPLEX_FUNCTION(complex<T>, atan)
SLUICE_COMPLEX_FUNCTION(complex<T>, sinh) SLUICE_COMPLEX_FUNCTION(complex<T>, cosh) SLUICE_COMPLEX_FUNCTION(complex<T>, tanh)
SLUICE_COMPLEX_FUNCTION(complex<T>, asinh) SLUICE_COMPLEX_FUNCTION(complex<T>, acosh) SLUICE_COMPLEX_FUNCTION(complex<T>, atanh)
// clang-format on
#undef SLUICE_NUMERIC_FUNCTION
#undef SLUICE_COMPLEX_FUNCTION

                                                    template <typename T>
                                                    complex<T> polar(const T& rho, const T& theta = T()) {
  return std::polar<typename sycl::detail::standard_complex<T>::value_type>(rho, theta);
}

/// In the wider of the two part types.
template <typename T, typename U, typename Part = std::conditional_t<(sizeof(T) < sizeof(U)), U, T>>
complex<Part> pow(const complex<T>& z, const complex<U>& w) {
  return std::pow(as_standard(complex<Part>(z)), as_standard(complex<Part>(w)));
}
template <typename T, typename X, typename U = sycl::detail::complex_part_t<X>>
auto pow(const complex<T>& z, const X& y) {
  return experimental::pow(z, complex<U>(static_cast<U>(y)));
}
template <typename X, typename U, typename T = sycl::detail::complex_part_t<X>>
auto pow(const X& x, const complex<U>& w) {
  return experimental::pow(complex<T>(static_cast<T>(x)), w);
}

}  // namespace sycl::ext::oneapi::experimental
