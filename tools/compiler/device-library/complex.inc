// <complex>, with the infinities, NaNs and signed zeros of C's Annex G. No intermediate result overflows
// where the final one does not, and a float never needs a double.

namespace real {

template <typename T>
struct Complex {
  static constexpr bool is_float = sizeof(T) == 4;
  static constexpr T largest = is_float ? __FLT_MAX__ : __DBL_MAX__;
  static constexpr T smallest = is_float ? __FLT_MIN__ : __DBL_MIN__;
  static constexpr T epsilon = is_float ? __FLT_EPSILON__ : __DBL_EPSILON__;
  static constexpr T infinity = __builtin_inf();
  static constexpr T nan = __builtin_nan("");
  static constexpr T half_pi = 1.5707963267948966;
  static constexpr T log_of_two = 0.6931471805599453;
  /// Up to here `exp` and `cosh` are finite.
  static constexpr T largest_exponent = is_float ? 88 : 709;

  static bool is_nan(T v) { return v != v; }
  static bool is_inf(T v) { return fabs(v) == infinity; }
  static bool is_finite(T v) { return fabs(v) < infinity; }
  /// One for an infinity and zero for all else, with the sign.
  static T direction(T v) { return copysign(is_inf(v) ? T(1) : T(0), v); }
  static T zero_for_nan(T v) { return is_nan(v) ? copysign(T(0), v) : v; }
  static T times_exp(T factor, T exponent) {
    if (!(exponent > largest_exponent)) return factor * exp(exponent);
    const T root = exp(exponent / 4);
    return factor * root * root * root * root;
  }

  T x, y;

  using Builtin = decltype(__builtin_complex(T(), T()));
  operator Builtin() const { return __builtin_complex(x, y); }
  bool is_infinite() const { return is_inf(x) || is_inf(y); }
  bool is_all_nan() const { return is_nan(x) && is_nan(y); }
  T larger_part() const { return fmax(fabs(x), fabs(y)); }
  Complex scaled(T factor) const { return {x * factor, y * factor}; }
  /// Turns the circular functions into the hyperbolic ones, and back.
  Complex swapped() const { return {y, x}; }
  Complex plain_product(Complex w) const { return {x * w.x - y * w.y, x * w.y + y * w.x}; }
  Complex tamed() const {
    return is_infinite() ? Complex{direction(x), direction(y)} : Complex{zero_for_nan(x), zero_for_nan(y)};
  }

  Complex times(Complex w) const {
    const Complex product = plain_product(w);
    const bool overflows = is_inf(x * w.x) || is_inf(y * w.y) || is_inf(x * w.y) || is_inf(y * w.x);
    if (!product.is_all_nan() || !(is_infinite() || w.is_infinite() || overflows)) return product;
    return tamed().plain_product(w.tamed()).scaled(infinity);
  }

  /// Smith's method, on operands that are kept away from both ends of the range.
  Complex over(Complex divisor) const {
    const T size = fmax(larger_part(), divisor.larger_part());
    const T scale = size > largest / 2 ? T(0.5) : size < epsilon ? 1 / epsilon : T(1);
    Complex z = scaled(scale), w = divisor.scaled(scale);
    if (fabs(w.x) < fabs(w.y)) z = {z.y, -z.x}, w = {w.y, -w.x};
    const T ratio = w.y / w.x;
    const T denominator = w.x + w.y * ratio;
    const Complex quotient{(z.x + z.y * ratio) / denominator, (z.y - z.x * ratio) / denominator};
    if (!quotient.is_all_nan()) return quotient;

    const Complex conjugate{divisor.x, -divisor.y};
    if (divisor.x == 0 && divisor.y == 0) return scaled(copysign(infinity, divisor.x));
    if (is_infinite() && is_finite(divisor.x) && is_finite(divisor.y))
      return tamed().plain_product(conjugate).scaled(infinity);
    if (divisor.is_infinite() && is_finite(x) && is_finite(y))
      return scaled(T(0.5)).plain_product(conjugate.tamed()).scaled(0);
    return quotient;
  }

  Complex cproj() const { return is_infinite() ? Complex{infinity, copysign(T(0), y)} : *this; }

  Complex cexp() const {
    if (y == 0) return {exp(x), y};
    if (is_inf(x) && !is_finite(y)) return x < 0 ? Complex{0, copysign(T(0), y)} : Complex{x, nan};
    return {times_exp(cos(y), x), times_exp(sin(y), x)};
  }

  T log_of_magnitude() const {
    const T a = larger_part(), b = fabs(x) < fabs(y) ? x : y;
    if (a > T(0.5) && a < 2 && !is_nan(x + y)) {
      // The squares are exact as two terms each, because their sum may be all but one.
      const T aa = a * a, bb = b * b;
      return log1p((aa - 1) + bb + (fma(a, a, -aa) + fma(b, b, -bb))) / 2;
    }
    if (a > largest / 2) return log(hypot(x / 2, y / 2)) + log_of_two;
    if (a < smallest) return log(hypot(x / epsilon, y / epsilon)) + log(epsilon);
    return log(hypot(x, y));
  }
  Complex clog() const { return {log_of_magnitude(), atan2(y, x)}; }

  Complex csqrt() const {
    if (is_inf(y)) return {infinity, y};
    if (x == 0 && y == 0) return {0, y};
    const T root_of_scale = larger_part() > largest / 4 ? T(0.5) : larger_part() < 4 * smallest ? 1 / epsilon : T(1);
    const Complex z = scaled(root_of_scale * root_of_scale);
    const T larger = sqrt((fabs(z.x) + hypot(z.x, z.y)) / 2) / root_of_scale;
    const T smaller = fabs(y) / (2 * larger);
    return {x < 0 ? smaller : larger, copysign(x < 0 ? larger : smaller, y)};
  }

  T times_cosh(T factor) const {
    return fabs(x) > largest_exponent ? times_exp(factor, fabs(x) - log_of_two) : factor * cosh(x);
  }
  T times_sinh(T factor) const {
    return fabs(x) > largest_exponent ? times_cosh(x < 0 ? -factor : factor) : factor * sinh(x);
  }

  Complex csinh() const {
    if (y == 0) return {sinh(x), y};
    if (!is_finite(y) && (x == 0 || is_inf(x))) return {x == 0 ? x : infinity, nan};
    return {times_sinh(cos(y)), times_cosh(sin(y))};
  }

  Complex ccosh() const {
    if (y == 0) return {cosh(x), y * copysign(T(1), x)};
    if (!is_finite(y) && x == 0) return {nan, 0};
    if (!is_finite(y) && is_inf(x)) return {infinity, nan};
    return {times_cosh(cos(y)), times_sinh(sin(y))};
  }

  Complex ctanh() const {
    if (y == 0) return {tanh(x), y};
    if (!is_finite(y)) return is_inf(x) ? Complex{direction(x), copysign(T(0), y)} : Complex{x == 0 ? x : nan, nan};
    const T sine = sin(y), cosine = cos(y);
    if (fabs(x) > 22) return {copysign(T(1), x), 4 * sine * cosine * exp(-2 * fabs(x))};
    const T denominator = sinh(x) * sinh(x) + cosine * cosine;
    return {sinh(x) * cosh(x) / denominator, sine * cosine / denominator};
  }

  Complex csin() const { return swapped().csinh().swapped(); }
  Complex ccos() const { return Complex{-y, x}.ccosh(); }
  Complex ctan() const { return swapped().ctanh().swapped(); }

  /// So large that one more or less makes no difference.
  bool dwarfs_one() const { return larger_part() > 1 / epsilon; }

  /// This and `cacos` are Kahan's formulas, in which nothing cancels and the cuts fall right.
  Complex casin() const {
    if (dwarfs_one()) return {atan2(x, fabs(y)), copysign(log_of_magnitude() + log_of_two, y)};
    if (x == 0) return {x, asinh(y)};
    const Complex less = Complex{1 - x, -y}.csqrt(), more = Complex{1 + x, y}.csqrt();
    return {atan2(x, less.x * more.x - less.y * more.y), asinh(less.x * more.y - less.y * more.x)};
  }

  Complex cacos() const {
    // NVIDIA's GPUs keep no sign in a NaN that they negate.
    if (is_infinite() && is_nan(y)) return {y, -fabs(x)};
    if (dwarfs_one()) return {atan2(fabs(y), x), -copysign(log_of_magnitude() + log_of_two, y)};
    if (x == 0) return {half_pi, -asinh(y)};
    const Complex less = Complex{1 - x, -y}.csqrt(), more = Complex{1 + x, y}.csqrt();
    return {2 * atan2(less.x, more.x), asinh(more.x * less.y - more.y * less.x)};
  }

  Complex catanh() const {
    if (is_infinite()) return {copysign(T(0), x), is_nan(y) ? y : copysign(half_pi, y)};
    if (x == 0) return {x, atan(y)};
    if (dwarfs_one()) {
      const T half_size = hypot(x / 2, y / 2);
      return {x / 4 / half_size / half_size, is_nan(half_size) ? nan : copysign(half_pi, y)};
    }
    const T a = fabs(x);
    const T growth = a == 1 && fabs(y) < epsilon ? (log_of_two - log(fabs(y))) / 2
                                                 : log1p(4 * a / ((1 - a) * (1 - a) + y * y)) / 4;
    return {copysign(growth, x), atan2(2 * y, (1 - a) * (1 + a) - y * y) / 2};
  }

  Complex casinh() const { return swapped().casin().swapped(); }
  Complex cacosh() const {
    const Complex angle = cacos();
    return {fabs(angle.y), copysign(angle.x, y)};
  }
  Complex catan() const { return swapped().catanh().swapped(); }
};

inline Complex<float> parts_of(_Complex float z) { return {__real__ z, __imag__ z}; }
inline Complex<double> parts_of(_Complex double z) { return {__real__ z, __imag__ z}; }

}  // namespace real

#define OF_COMPLEX(T, f, name) \
  C_FUNCTION(_Complex T, name##f, _Complex T z) { return real::parts_of(z).name(); }

// clang calls `__mul` only once its own product has come out as NaNs.
#define COMPLEX(T, f, mode)                                                                                  \
  C_FUNCTION(_Complex T, __mul##mode##3, T a, T b, T c, T d) { return real::Complex<T>{a, b}.times({c, d}); } \
  C_FUNCTION(_Complex T, __div##mode##3, T a, T b, T c, T d) { return real::Complex<T>{a, b}.over({c, d}); }  \
  C_FUNCTION(T, cabs##f, _Complex T z) { return real::hypot(__real__ z, __imag__ z); }                       \
  C_FUNCTION(T, carg##f, _Complex T z) { return real::atan2(__imag__ z, __real__ z); }                       \
  C_FUNCTION(_Complex T, cpow##f, _Complex T z, _Complex T w) {                                              \
    return real::parts_of(w).times(real::parts_of(z).clog()).cexp();                                         \
  }                                                                                                          \
  OF_COMPLEX(T, f, cproj) OF_COMPLEX(T, f, cexp) OF_COMPLEX(T, f, clog) OF_COMPLEX(T, f, csqrt)              \
  OF_COMPLEX(T, f, csin) OF_COMPLEX(T, f, ccos) OF_COMPLEX(T, f, ctan)                                       \
  OF_COMPLEX(T, f, csinh) OF_COMPLEX(T, f, ccosh) OF_COMPLEX(T, f, ctanh)                                    \
  OF_COMPLEX(T, f, casin) OF_COMPLEX(T, f, cacos) OF_COMPLEX(T, f, catan)                                    \
  OF_COMPLEX(T, f, casinh) OF_COMPLEX(T, f, cacosh) OF_COMPLEX(T, f, catanh)

COMPLEX(float, f, sc)
COMPLEX(double, , dc)
