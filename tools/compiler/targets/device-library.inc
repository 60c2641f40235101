// The parts of the C and C++ libraries that kernels may call. sluice-c++ compiles this for a device when a
// kernel needs any of it. It includes no header, which keeps that quick.

#if defined(__NVPTX__)
#define DECLARE(result, name, suffix, ...) extern "C" result __nv_##name##suffix(__VA_ARGS__);
#define NATIVE(name, suffix) __nv_##name##suffix
#else
#define DECLARE(result, name, suffix, ...) result __spirv_ocl_##name(__VA_ARGS__);
#define NATIVE(name, suffix) __spirv_ocl_##name
#endif

#define EXPORT [[clang::sycl_external]]
#define C_FUNCTION(result, name, ...) extern "C" { EXPORT result name(__VA_ARGS__); } result name(__VA_ARGS__)

#define UNARY(T, f, name) \
  DECLARE(T, name, f, T) C_FUNCTION(T, name##f, T x) { return NATIVE(name, f)(x); }
#define BINARY(T, f, name) \
  DECLARE(T, name, f, T, T) C_FUNCTION(T, name##f, T x, T y) { return NATIVE(name, f)(x, y); }
#define TO_INTEGER(T, f, name)                                 \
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
  C_FUNCTION(T, sqrt##f, T x) { return __builtin_sqrt##f(x); }                                               \
  C_FUNCTION(T, fma##f, T x, T y, T z) { return __builtin_fma##f(x, y, z); }                                 \
  C_FUNCTION(T, nearbyint##f, T x) { return rint##f(x); }                                                    \
  C_FUNCTION(T, nan##f, const char*) { return __builtin_nan##f(""); }                                        \
  C_FUNCTION(int, ilogb##f, T x) { return NATIVE(ilogb, f)(x); }                                             \
  C_FUNCTION(T, ldexp##f, T x, int e) { return NATIVE(ldexp, f)(x, e); }                                     \
  C_FUNCTION(T, scalbn##f, T x, int e) { return ldexp##f(x, e); }                                            \
  C_FUNCTION(T, sluice_powi##f, T x, int e) { return pow##f(x, (T)e); }                                      \
  C_FUNCTION(T, frexp##f, T x, int* e) { return NATIVE(frexp, f)(x, e); }                                    \
  C_FUNCTION(T, remquo##f, T x, T y, int* q) { return NATIVE(remquo, f)(x, y, q); }                          \
  C_FUNCTION(T, modf##f, T x, T* whole) {                                                                    \
    *whole = trunc##f(x);                                                                                    \
    return copysign##f(x == *whole ? 0 : x - *whole, x);                                                     \
  }                                                                                                          \
  C_FUNCTION(void, sincos##f, T x, T* sine, T* cosine) {                                                     \
    *sine = sin##f(x);                                                                                       \
    *cosine = cos##f(x);                                                                                     \
  }                                                                                                          \
  C_FUNCTION(T, cabs##f, _Complex T z) { return hypot##f(__real__ z, __imag__ z); }                          \
  C_FUNCTION(T, carg##f, _Complex T z) { return atan2##f(__imag__ z, __real__ z); }                          \
  C_FUNCTION(_Complex T, clog##f, _Complex T z) { return {log##f(cabs##f(z)), carg##f(z)}; }                 \
  C_FUNCTION(_Complex T, cexp##f, _Complex T z) {                                                            \
    return {exp##f(__real__ z) * cos##f(__imag__ z), exp##f(__real__ z) * sin##f(__imag__ z)};               \
  }                                                                                                          \
  C_FUNCTION(_Complex T, csin##f, _Complex T z) {                                                            \
    return {sin##f(__real__ z) * cosh##f(__imag__ z), cos##f(__real__ z) * sinh##f(__imag__ z)};             \
  }                                                                                                          \
  C_FUNCTION(_Complex T, ccos##f, _Complex T z) {                                                            \
    return {cos##f(__real__ z) * cosh##f(__imag__ z), -sin##f(__real__ z) * sinh##f(__imag__ z)};            \
  }                                                                                                          \
  C_FUNCTION(_Complex T, cpow##f, _Complex T z, _Complex T w) {                                              \
    return z == (T)0 ? z : cexp##f(w * clog##f(z));                                                          \
  }                                                                                                          \
  C_FUNCTION(_Complex T, csqrt##f, _Complex T z) {                                                           \
    const T larger = sqrt##f((fabs##f(__real__ z) + cabs##f(z)) / 2);                                        \
    const T smaller = larger == 0 ? 0 : fabs##f(__imag__ z) / (2 * larger);                                  \
    return {__real__ z < 0 ? smaller : larger, copysign##f(__real__ z < 0 ? larger : smaller, __imag__ z)};  \
  }

MATH(float, f)
MATH(double, )

using size_t = __SIZE_TYPE__;

C_FUNCTION(int, abs, int x) { return x < 0 ? -x : x; }
C_FUNCTION(long, labs, long x) { return x < 0 ? -x : x; }
C_FUNCTION(long long, llabs, long long x) { return x < 0 ? -x : x; }

C_FUNCTION(size_t, strlen, const char* text) {
  size_t length = 0;
  while (text[length] != '\0') ++length;
  return length;
}

C_FUNCTION(int, memcmp, const void* a, const void* b, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    if (const int difference = ((const unsigned char*)a)[i] - ((const unsigned char*)b)[i]) return difference;
  }
  return 0;
}
C_FUNCTION(int, bcmp, const void* a, const void* b, size_t size) { return memcmp(a, b, size); }

#if defined(__NVPTX__)
extern "C" void __assertfail(const char*, const char*, unsigned, const char*, size_t);
C_FUNCTION(void, __assert_fail, const char* condition, const char* file, unsigned line, const char* function) {
  __assertfail(condition, file, line, function, 1);
}
#else
C_FUNCTION(void, __assert_fail, const char*, const char*, unsigned, const char*) { __builtin_trap(); }
#endif

// Where the library would throw or abort, the work-item stops.
C_FUNCTION(void, abort) { __builtin_trap(); }
namespace std {
EXPORT void terminate() { __builtin_trap(); }
EXPORT void __glibcxx_assert_fail(const char*, int, const char*, const char*) { __builtin_trap(); }
}  // namespace std
