// <cmath>, on libdevice or OpenCL.std. Each function is also an overload in the namespace `real`.

#if defined(__NVPTX__)
#define DECLARE(result, name, suffix, ...) extern "C" result __nv_##name##suffix(__VA_ARGS__);
#define NATIVE(name, suffix) __nv_##name##suffix
#else
#define DECLARE(result, name, suffix, ...) result __spirv_ocl_##name(__VA_ARGS__);
#define NATIVE(name, suffix) __spirv_ocl_##name
#endif

#define UNARY(T, f, name)                                                          \
  DECLARE(T, name, f, T) C_FUNCTION(T, name##f, T x) { return NATIVE(name, f)(x); } \
  namespace real { inline T name(T x) { return NATIVE(name, f)(x); } }
#define BINARY(T, f, name)                                                                    \
  DECLARE(T, name, f, T, T) C_FUNCTION(T, name##f, T x, T y) { return NATIVE(name, f)(x, y); } \
  namespace real { inline T name(T x, T y) { return NATIVE(name, f)(x, y); } }
#define TO_INTEGER(T, f, name)                                   \
  C_FUNCTION(long, l##name##f, T x) { return (long)name##f(x); } \
  C_FUNCTION(long long, ll##name##f, T x) { return (long long)name##f(x); }

#define MATH(T, f)                                                                                           \
  UNARY(T, f, acos) UNARY(T, f, acosh) UNARY(T, f, asin) UNARY(T, f, asinh) UNARY(T, f, atan)                \
  UNARY(T, f, atanh) UNARY(T, f, cbrt) UNARY(T, f, ceil) UNARY(T, f, cos) UNARY(T, f, cosh) UNARY(T, f, erf) \
  UNARY(T, f, erfc) UNARY(T, f, exp) UNARY(T, f, exp10) UNARY(T, f, exp2) UNARY(T, f, expm1)                 \
  UNARY(T, f, fabs) UNARY(T, f, floor) UNARY(T, f, lgamma) UNARY(T, f, log) UNARY(T, f, log10)               \
  UNARY(T, f, log1p) UNARY(T, f, log2) UNARY(T, f, logb) UNARY(T, f, rint) UNARY(T, f, round)                \
  UNARY(T, f, sin) UNARY(T, f, sinh) UNARY(T, f, tan) UNARY(T, f, tanh) UNARY(T, f, tgamma)                  \
  UNARY(T, f, trunc) BINARY(T, f, atan2) BINARY(T, f, copysign) BINARY(T, f, fdim) BINARY(T, f, fmax)        \
  BINARY(T, f, fmin) BINARY(T, f, fmod) BINARY(T, f, hypot) BINARY(T, f, nextafter) BINARY(T, f, pow)        \
  BINARY(T, f, remainder) TO_INTEGER(T, f, rint) TO_INTEGER(T, f, round)                                     \
  DECLARE(int, ilogb, f, T)                                                                                  \
  DECLARE(T, ldexp, f, T, int)                                                                               \
  DECLARE(T, frexp, f, T, int*)                                                                              \
  DECLARE(T, remquo, f, T, T, int*)                                                                          \
  namespace real {                                                                                           \
  inline T sqrt(T x) { return __builtin_sqrt##f(x); }                                                        \
  inline T fma(T x, T y, T z) { return __builtin_fma##f(x, y, z); }                                          \
  }                                                                                                          \
  C_FUNCTION(T, sqrt##f, T x) { return real::sqrt(x); }                                                      \
  C_FUNCTION(T, fma##f, T x, T y, T z) { return real::fma(x, y, z); }                                        \
  C_FUNCTION(T, nearbyint##f, T x) { return rint##f(x); }                                                    \
  C_FUNCTION(T, nan##f, const char*) { return __builtin_nan##f(""); }                                        \
  C_FUNCTION(int, ilogb##f, T x) {                                                                           \
    return x != x ? HOST_FP_ILOGBNAN : x == 0 ? HOST_FP_ILOGB0 : NATIVE(ilogb, f)(x);                        \
  }                                                                                                          \
  C_FUNCTION(T, scalbln##f, T x, long e) {                                                                   \
    return NATIVE(ldexp, f)(x, e < -9999 ? -9999 : e > 9999 ? 9999 : (int)e);                                \
  }                                                                                                          \
  C_FUNCTION(T, ldexp##f, T x, int e) { return NATIVE(ldexp, f)(x, e); }                                     \
  C_FUNCTION(T, scalbn##f, T x, int e) { return ldexp##f(x, e); }                                            \
  C_FUNCTION(T, sluice_powi##f, T x, int e) { return pow##f(x, (T)e); }                                      \
  C_FUNCTION(T, sluice_nexttoward##f, T x, double y) {                                                       \
    return x == y || y != y ? (T)y : nextafter##f(x, x < y ? __builtin_inf##f() : -__builtin_inf##f());      \
  }                                                                                                          \
  C_FUNCTION(T, frexp##f, T x, int* e) { return NATIVE(frexp, f)(x, e); }                                    \
  C_FUNCTION(T, remquo##f, T x, T y, int* q) { return NATIVE(remquo, f)(x, y, q); }                          \
  C_FUNCTION(T, modf##f, T x, T* whole) {                                                                    \
    *whole = trunc##f(x);                                                                                    \
    return copysign##f(x == *whole ? 0 : x - *whole, x);                                                     \
  }                                                                                                          \
  C_FUNCTION(void, sincos##f, T x, T* sine, T* cosine) {                                                     \
    *sine = sin##f(x);                                                                                       \
    *cosine = cos##f(x);                                                                                     \
  }

MATH(float, f)
MATH(double, )
