// The C and C++ libraries in kernels.

#include <array>
#include <cctype>
#include <complex>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <limits>
#include <random>
#include <string_view>
#include <variant>

#include "test/kernels/agreement.hpp"

namespace {

constexpr const char* complex_functions[] = {"exp",   "log",   "sqrt",  "sin",  "cos",   "tan",
                                             "sinh",  "cosh",  "tanh",  "asin", "acos",  "atan",
                                             "asinh", "acosh", "atanh", "proj", "times", "over"};

template <typename T>
std::complex<T> complex_function(std::size_t index, std::complex<T> z, std::complex<T> w) {
  switch (index) {
    case 0: return std::exp(z);
    case 1: return std::log(z);
    case 2: return std::sqrt(z);
    case 3: return std::sin(z);
    case 4: return std::cos(z);
    case 5: return std::tan(z);
    case 6: return std::sinh(z);
    case 7: return std::cosh(z);
    case 8: return std::tanh(z);
    case 9: return std::asin(z);
    case 10: return std::acos(z);
    case 11: return std::atan(z);
    case 12: return std::asinh(z);
    case 13: return std::acosh(z);
    case 14: return std::atanh(z);
    case 15: return std::proj(z);
    case 16: return z * w;
    default: return z / w;
  }
}

template <typename T>
class ComplexInKernels : public Agreement {};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(ComplexInKernels, Reals, );

TYPED_TEST(ComplexInKernels, EveryFunctionAgreesWithTheHostAtZerosInfinitiesAndCuts) {
  using T = TypeParam;
  using Limits = std::numeric_limits<T>;
  if (sizeof(T) == 8 && !this->queue().get_device().has(sycl::aspect::fp64)) GTEST_SKIP() << "no fp64";
  std::vector<T> parts{Limits::quiet_NaN()};
  for (const T size : {T(0), T(1e-4), T(0.5), T(1), T(2.25), T(89), T(1e15), Limits::infinity()})
    parts.insert(parts.end(), {size, -size});
  std::vector<std::complex<T>> points;
  for (const T x : parts) {
    for (const T y : parts) points.emplace_back(x, y);
  }
  const std::size_t count = points.size();
  const auto at = [count](const std::complex<T>* all, std::size_t i) {
    return complex_function(i / count, all[i % count], all[(i * 7 + 3) % count]);
  };
  const std::size_t total = count * std::size(complex_functions);
  const std::complex<T>* input = this->upload(points);
  auto* output = this->template filled<std::complex<T>>(total);
  this->queue().parallel_for(total, [=](sycl::id<1> i) { output[i] = at(input, i); });

  const std::vector<std::complex<T>> results = this->download(output, total);
  for (std::size_t i = 0; i < total; ++i) {
    const std::complex<T> expected = at(points.data(), i);
    const auto is_right = [&](T part, T expected_part) {
      return this->is_close(part, expected_part, 64 * Limits::epsilon()) ||
             std::fabs(part - expected_part) < Limits::min();
    };
    EXPECT_TRUE(is_right(results[i].real(), expected.real()) && is_right(results[i].imag(), expected.imag()))
        << complex_functions[i / count] << points[i % count] << " is " << results[i] << ", not " << expected;
  }
}

TEST_F(Agreement, ComplexArithmeticOverflowsOnlyIfItsResultDoes) {
  using Complex = std::complex<float>;
  EXPECT_TRUE(agrees(
      [](u64 x) {
        const float huge = 1e38F * static_cast<float>(1 + x % 3);
        return (Complex(huge, huge) / Complex(huge, 1e38F)).real() +
               std::sqrt(Complex(huge, huge)).imag() / 1e19F +
               std::pow(Complex(2, 1), Complex(0.5F, static_cast<float>(x % 2))).imag();
      },
      1e-5));
}

TEST_F(Agreement, DivisionsAndExponentsAreTheCLibrarys) {
  EXPECT_TRUE(agrees([](u64 x) {
    const auto narrow = std::div(static_cast<int>(x) / 2, 7);
    const auto wide = std::lldiv(std::ldiv(static_cast<long>(x) / 2, 3).quot, -7);
    const float special[] = {0, std::numeric_limits<float>::quiet_NaN(),
                             std::numeric_limits<float>::infinity(), 9};
    return (narrow.quot ^ narrow.rem) + wide.quot + wide.rem + std::ilogb(special[x % 4]) +
           std::lround(std::scalbln(1.5F, static_cast<long>(x % 16)));
  }));
}

TEST_F(Agreement, StringsAreSearchedComparedAndRead) {
  EXPECT_TRUE(agrees([](u64 x) {
    constexpr std::string_view alphabet = "ACGT -0x17facgt+9";
    std::array<char, 16> text{};
    for (u64 i = 0; i < x % 7; ++i) text[i] = alphabet[(x >> 3 * i) % alphabet.size()];
    std::strncat(text.data(), "12 GT", x % 6);
    const char* found = std::strstr(text.data(), "GT");
    u64 digest = 0;
    for (const u64 part :
         {u64{alphabet.find(text[1])}, u64{std::strlen(text.data())}, u64{std::strcmp(text.data(), "G") < 0},
          u64{std::strspn(text.data(), "ACGT")}, u64{std::memcmp(text.data(), "cc", x % 3) > 0},
          u64{std::isalpha(text[0]) != 0}, static_cast<u64>(found != nullptr ? found - text.data() : -1),
          static_cast<u64>(std::strtol(text.data(), nullptr, 0))})
      digest = digest * 31 + part;
    return digest;
  }));
}

TEST_F(Agreement, HashesAreTheHosts) {
  EXPECT_TRUE(agrees([](u64 x) {
    return std::hash<float>()(static_cast<float>(x % 100)) ^
           std::hash<std::string_view>()(std::string_view("a text of more than two words", x % 29));
  }));
}

TEST_F(Agreement, VisitsChooseAmongSeveralVariants) {
  EXPECT_TRUE(agrees([](u64 x) {
    using Number = std::variant<char, int, float>;
    const Number numbers[] = {static_cast<char>(x), static_cast<int>(x % 1000), 2.5F};
    return std::visit([](auto a, auto b) { return static_cast<int>(a * b) + static_cast<int>(sizeof(a)); },
                      numbers[x % 3], numbers[x / 3 % 3]);
  }));
}

TEST_F(Agreement, UniformIntegersMayTakeSeveralDraws) {
  EXPECT_TRUE(agrees([](u64 x) {
    std::minstd_rand engine(x);
    return std::uniform_int_distribution<u64>(0, x)(engine);
  }));
}

TEST_F(Agreement, RandomDistributionsDrawWhatTheyDoOnTheHost) {
  if (!queue().get_device().has(sycl::aspect::fp64)) GTEST_SKIP() << "no fp64";
  EXPECT_TRUE(agrees(
      [](u64 x) {
        std::minstd_rand engine(x);
        double sum = 10 + std::uniform_real_distribution<double>(1, 2)(engine);
        sum += std::normal_distribution<double>()(engine);
        sum += std::exponential_distribution<double>()(engine);
        return sum + (std::bernoulli_distribution(0.3)(engine) ? 1 : 0);
      },
      1e-12));
}

}  // namespace
