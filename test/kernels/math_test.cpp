#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <iomanip>
#include <limits>
#include <random>
#include <vector>

#include "test/kernels/fixture.hpp"

namespace {

// Each function as `F(allowed ulp, SYCL expression, exact expression)`, over numbers x and y and an int n.
// The bounds are those of OpenCL C, which SYCL adopts.
#define AS_IN_STD(F, ulp, name, ...) F(ulp, sycl::name(__VA_ARGS__), std::name(__VA_ARGS__))
// clang-format off
#define MATH_FUNCTIONS(F)                                                                                   \
  AS_IN_STD(F, 4, acos, x)   AS_IN_STD(F, 4, acosh, x)  AS_IN_STD(F, 4, asin, x)   AS_IN_STD(F, 4, asinh, x) \
  AS_IN_STD(F, 5, atan, x)   AS_IN_STD(F, 5, atanh, x)  AS_IN_STD(F, 2, cbrt, x)   AS_IN_STD(F, 0, ceil, x)  \
  AS_IN_STD(F, 4, cos, x)    AS_IN_STD(F, 4, cosh, x)   AS_IN_STD(F, 16, erf, x)   AS_IN_STD(F, 16, erfc, x) \
  AS_IN_STD(F, 3, exp, x)    AS_IN_STD(F, 3, exp2, x)   AS_IN_STD(F, 3, expm1, x)  AS_IN_STD(F, 0, floor, x) \
  AS_IN_STD(F, 3, log, x)    AS_IN_STD(F, 3, log10, x)  AS_IN_STD(F, 2, log1p, x)  AS_IN_STD(F, 3, log2, x)  \
  AS_IN_STD(F, 0, logb, x)   AS_IN_STD(F, 0, rint, x)   AS_IN_STD(F, 0, round, x)  AS_IN_STD(F, 4, sin, x)   \
  AS_IN_STD(F, 4, sinh, x)   AS_IN_STD(F, 3, sqrt, x)   AS_IN_STD(F, 5, tan, x)    AS_IN_STD(F, 5, tanh, x)  \
  AS_IN_STD(F, 16, tgamma, x)    AS_IN_STD(F, 0, trunc, x)      AS_IN_STD(F, 6, atan2, x, y)                 \
  AS_IN_STD(F, 0.5, fdim, x, y)  AS_IN_STD(F, 0, fmax, x, y)    AS_IN_STD(F, 0, fmin, x, y)                  \
  AS_IN_STD(F, 0, fmod, x, y)    AS_IN_STD(F, 4, hypot, x, y)   AS_IN_STD(F, 16, pow, x, y)                  \
  AS_IN_STD(F, 0.5, ldexp, x, n) AS_IN_STD(F, 0, copysign, x, y) AS_IN_STD(F, 0, remainder, x, y)            \
  F(3, sycl::exp10(x), std::pow(10.0L, x))                                                                   \
  F(2, sycl::rsqrt(x), 1 / std::sqrt(x))                                                                     \
  F(5, sycl::acospi(x), std::acos(x) / exact_pi)                                                             \
  F(5, sycl::asinpi(x), std::asin(x) / exact_pi)                                                             \
  F(5, sycl::atanpi(x), std::atan(x) / exact_pi)                                                             \
  F(6, sycl::atan2pi(x, y), std::atan2(x, y) / exact_pi)                                                     \
  F(4, sycl::sinpi(x), exact_sinpi(x))                                                                       \
  F(4, sycl::cospi(x), exact_cospi(x))                                                                       \
  F(6, sycl::tanpi(x), exact_sinpi(x) / exact_cospi(x))                                                      \
  F(16, sycl::pown(x, n), std::pow(x, n))                                                                    \
  F(16, sycl::powr(x, y), x < 0 ? NAN : std::pow(x, y))                                                      \
  F(16, sycl::rootn(x, n), exact_rootn(x, n))                                                                \
  F(0, sycl::frexp(x, &spare), std::frexp(x, &spare))                                                        \
  F(2, sycl::degrees(x), x * 180 / exact_pi)                                                                 \
  F(4, sycl::length(sycl::vec(x, y)), std::hypot(x, y))
// clang-format on

constexpr long double exact_pi = 3.141592653589793238462643383279502884L;

long double exact_sinpi(long double x) {
  const long double rest = std::remainder(x, 1.0L);
  if (rest == 0) return std::copysign(0.0L, x);
  return std::sin(exact_pi * rest) * (std::fmod(x - rest, 2.0L) == 0 ? 1 : -1);
}
long double exact_cospi(long double x) {
  return std::sin(exact_pi * (0.5L - std::fabs(std::remainder(x, 2.0L))));
}
long double exact_rootn(long double x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return NAN;
  return std::copysign(std::pow(std::fabs(x), 1.0L / n), x);
}

struct MathFunction {
  const char* text;
  double allowed_ulp;
  long double (*exact)(long double x, long double y, int n);
};

#define DESCRIBE(ulp, expression, reference)                                                              \
  MathFunction{#expression, ulp,                                                                          \
               [](long double x, [[maybe_unused]] long double y, [[maybe_unused]] int n) -> long double { \
                 [[maybe_unused]] int spare = 0;                                                          \
                 return reference;                                                                        \
               }},
constexpr std::array math_functions{MATH_FUNCTIONS(DESCRIBE)};

template <typename T>
struct MathSample {
  T x, y;
  int n;
  T results[math_functions.size()];

  void evaluate() {
    T* result = results;
    int spare = 0;
#define EVALUATE(ulp, expression, reference) *result++ = expression;
    MATH_FUNCTIONS(EVALUATE)
  }
};

/// Half of the numbers are of moderate size; the others are spread over all normal magnitudes.
template <typename T>
std::vector<MathSample<T>> math_samples(std::size_t count) {
  using Limits = std::numeric_limits<T>;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto between = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
  const auto number = [&] {
    const int exponent =
        between(0, 1) == 0 ? between(-4, 5) : between(Limits::min_exponent, Limits::max_exponent - 2);
    return static_cast<T>(std::ldexp(std::uniform_real_distribution(1.0, 2.0)(random), exponent) *
                          (between(0, 2) == 0 ? -1 : 1));
  };
  std::vector<MathSample<T>> samples(count);
  for (MathSample<T>& sample : samples) sample = {number(), number(), between(-9, 9), {}};
  return samples;
}

/// Below the normal range, where devices may flush to zero, all values count as equal.
template <typename T>
long double error_in_ulp(T actual, long double exact) {
  using Limits = std::numeric_limits<T>;
  const long double value = actual, smallest = Limits::min(),
                    overflow = std::ldexp(1.0L, Limits::max_exponent);
  if (std::isnan(value) || std::isnan(exact)) return std::isnan(value) && std::isnan(exact) ? 0 : INFINITY;
  if (std::fabs(value) <= smallest && std::fabs(exact) <= smallest) return 0;
  exact = std::clamp(exact, -overflow, overflow);
  const long double ulp =
      std::ldexp(1.0L, std::ilogb(std::max(std::fabs(exact), smallest)) + 1 - Limits::digits);
  return std::fabs(std::clamp(value, -overflow, overflow) - exact) / ulp;
}

template <typename T>
void expect_accurate(const std::vector<MathSample<T>>& samples) {
  for (std::size_t f = 0; f < math_functions.size(); ++f) {
    for (const MathSample<T>& sample : samples) {
      const long double exact = math_functions[f].exact(sample.x, sample.y, sample.n);
      // The reference itself is good to about a thousandth of a double's ulp.
      if (error_in_ulp(sample.results[f], exact) <= math_functions[f].allowed_ulp + 0.001) continue;
      ADD_FAILURE() << math_functions[f].text << std::setprecision(17) << " is " << sample.results[f]
                    << ", not " << exact << ", for x = " << sample.x << ", y = " << sample.y
                    << ", n = " << sample.n;
      break;
    }
  }
}

class Math : public Kernels {
 protected:
  template <typename T>
  void expect_accurate_on_device() {
    constexpr std::size_t count = 2000;
    MathSample<T>* samples = upload(math_samples<T>(count));
    queue().parallel_for(count, [=](sycl::id<1> i) { samples[i].evaluate(); });
    expect_accurate(download(samples, count));
  }
};

TEST_F(Math, HalfIsWithinTheErrorBounds) { expect_accurate_on_device<sycl::half>(); }
TEST_F(Math, FloatIsWithinTheErrorBounds) { expect_accurate_on_device<float>(); }
TEST_F(Math, DoubleIsWithinTheErrorBounds) {
  if (!queue().get_device().has(sycl::aspect::fp64)) GTEST_SKIP() << "the device has no double precision";
  expect_accurate_on_device<double>();
}

}  // namespace
