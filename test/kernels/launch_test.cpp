#include <array>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdint>
#include <utility>

#include "fixture.hpp"

namespace {

struct Increment {
  int* data;
  void operator()(sycl::id<1> i) const { ++data[i]; }
};

TEST_F(Kernels, ReachUsmOfAnotherContextOfTheirDevice) {
  const sycl::context own(queue().get_device());
  int* data = sycl::malloc_device<int>(3, queue().get_device(), own);
  queue().parallel_for(3, [=](sycl::id<1> i) { data[i] = static_cast<int>(i); });
  EXPECT_EQ(download(data, 3), (std::vector{0, 1, 2}));
  sycl::free(data, own);
}

TEST_F(Kernels, AreLaunchedByEnqueueFunctions) {
  namespace syclex = sycl::ext::oneapi::experimental;
  int* data = filled<int>(7);
  syclex::single_task<class first_enqueued>(queue(), [=] { data[0] = 100; });
  syclex::parallel_for(queue(), 6, [=](sycl::id<1> i) { data[i] += 1; });
  syclex::submit(queue(), [&](sycl::handler& group) {
    syclex::parallel_for(group, syclex::launch_config(sycl::range(2, 2)),
                         [=](sycl::item<2> item) { data[item.get_linear_id()] += 10; });
  });
  syclex::nd_launch(
      queue(), sycl::nd_range<1>(6, 2),
      [=](sycl::nd_item<1> item, auto& sum) { sum += data[item.get_global_id(0)]; },
      sycl::reduction(data + 6, sycl::plus<>()));
  EXPECT_EQ(download(data, 7), (std::vector{111, 11, 11, 11, 1, 1, 146}));
}

TEST_F(Kernels, TakeTheOneBranchThatIsForTheirArchitecture) {
  namespace syclex = sycl::ext::oneapi::experimental;
  using syclex::architecture;
  int* taken = filled<int>(1);
  queue().single_task([=] {
    syclex::if_architecture_is_lt<architecture::nvidia_gpu_sm_60>([&] { *taken += 1; })
        .else_if_architecture_is<syclex::arch_category::nvidia_gpu>([&] { *taken += 10; })
        .else_if_architecture_is_ge<architecture::nvidia_gpu_sm_60>([&] { *taken += 100; })
        .else_if_architecture_is<architecture::intel_gpu_pvc, architecture::x86_64>([&] { *taken += 1000; })
        .otherwise([&] { *taken += 10000; });
  });
  const sycl::device device = queue().get_device();
  const bool is_x86_64_code = device.get_backend() == sycl::backend::ext_sluice_tbb &&
                              device.ext_oneapi_architecture_is(architecture::x86_64);
  EXPECT_EQ(fetch(taken), device.get_backend() == sycl::backend::cuda ? 10 : is_x86_64_code ? 1000 : 10000);
}

TEST_F(Kernels, RangesOfAnySizeVisitEachIndexOnce) {
  for (const std::size_t size : {0, 1, 7, 257, 100'003}) {
    int* data = filled<int>(size + 300);
    // The second launch knows what the first one cost.
    queue().parallel_for(size, Increment{data});
    queue().parallel_for(size, Increment{data});
    EXPECT_EQ(mismatches(data, size + 300, [&](std::size_t i) { return i < size ? 2 : 0; }), 0) << size;
  }
}

TEST_F(Kernels, ARangeThatFillsAGpuManyTimesVisitsEachIndexOnce) {
  if (!queue().get_device().is_gpu() ||
      queue().get_device().get_info<sycl::info::device::max_compute_units>() < 32)
    GTEST_SKIP() << "needs a large GPU";
  constexpr std::size_t size = 20'000'003;
  int* data = filled<int>(size + 1);
  queue().parallel_for(size, Increment{data});
  EXPECT_EQ(mismatches(data, size + 1, [](std::size_t i) { return i < size ? 1 : 0; }), 0);
}

TEST_F(Kernels, ItemsKnowTheirPlaceInThreeDimensions) {
  for (const sycl::range<3> extent : {sycl::range<3>(3, 5, 67), sycl::range<3>(70'001, 1, 2)}) {
    auto* data = filled<std::size_t>(extent.size());
    queue().parallel_for<class three_dimensions>(extent, [=](auto& item) {
      data[item.get_linear_id()] += 1 + (item[0] * item.get_range(1) + item[1]) * item.get_range(2) + item[2];
    });
    EXPECT_EQ(mismatches(data, extent.size(), [](std::size_t i) { return i + 1; }), 0);
  }
}

TEST_F(Kernels, AnOffsetMovesIdsButNotLinearIds) {
  auto* data = filled<std::size_t>(12);
  queue().submit([&](sycl::handler& h) {
    h.parallel_for(sycl::range<2>(3, 4), sycl::id<2>(10, 20),
                   [=](sycl::item<2> item) { data[item.get_linear_id()] = item[0] * 100 + item[1]; });
  });
  EXPECT_EQ(mismatches(data, 12, [](std::size_t i) { return (10 + i / 4) * 100 + 20 + i % 4; }), 0);
}

TEST_F(Kernels, OneKernelTakesSmallIdsAndIdsThatOutgrowAnInt) {
  auto* const seen = filled<std::int64_t>(64);
  for (const std::size_t first : {std::size_t{0}, (std::size_t{1} << 31) - 20, std::size_t{0}}) {
    queue().submit([&](sycl::handler& group) {
      group.parallel_for(sycl::range<1>(64), sycl::id<1>(first),
                         [=](sycl::id<1> i) { seen[i[0] - first] = static_cast<int>(i[0]); });
    });
    EXPECT_EQ(mismatches(seen, 64, [=](std::size_t i) { return static_cast<int>(first + i); }), 0U);
  }
}

TEST_F(Kernels, NdItemsAgreeWithTheirGroups) {
  const sycl::nd_range<3> space({4, 6, 10}, {2, 3, 5});
  Report* report = filled<Report>(1);
  int* visits = filled<int>(240);
  queue().parallel_for(space, [=](sycl::nd_item<3> item) {
    const sycl::group<3> g = item.get_group();
    ++visits[item.get_global_linear_id()];
    KERNEL_CHECK(report, item.get_nd_range() == space && g.get_group_range() == sycl::range<3>(2, 2, 2));
    KERNEL_CHECK(report, item.get_global_id() == g.get_group_id() * sycl::id<3>(2, 3, 5) + g.get_local_id());
    KERNEL_CHECK(report, g.get_group_linear_id() == g[0] * 4 + g[1] * 2 + g[2]);
    KERNEL_CHECK(report, g.leader() == (item.get_local_id() == sycl::id<3>()));
  });
  EXPECT_TRUE(passed(fetch(report)));
  EXPECT_EQ(mismatches(visits, 240, [](std::size_t) { return 1; }), 0);
}

TEST_F(Kernels, AccessorsWorkRangedAndInsideStructs) {
  struct Operands {
    int factor;
    sycl::accessor<int, 2, sycl::access_mode::read> in;
    sycl::accessor<int, 2> out;
  };
  std::vector<int> in(48), out(48, -1);
  for (int i = 0; i < 48; ++i) in[i] = i;
  {
    sycl::buffer<int, 2> from(in.data(), {6, 8}), to(out.data(), {6, 8});
    queue().submit([&](sycl::handler& h) {
      const Operands operands{3, {from, h}, {to, h, sycl::range<2>(2, 3), sycl::id<2>(1, 4)}};
      h.parallel_for(sycl::range<2>(2, 3),
                     [=](sycl::id<2> i) { operands.out[i] = operands.factor * operands.in[i[0]][i[1]]; });
    });
  }
  for (int i = 0; i < 48; ++i) {
    const bool inside = i / 8 >= 1 && i / 8 < 3 && i % 8 >= 4 && i % 8 < 7;
    EXPECT_EQ(out[i], inside ? 3 * (i - 12) : -1) << i;
  }
}

template <typename T>
std::array<T, 14> standard_math(T x) {
  int exponent = 0;
  T whole = 0;
  const T mantissa = std::frexp(x * 100, &exponent);
  const T fraction = std::modf(x * 10, &whole);
  const std::complex<T> z(x, -2);
  return {std::exp(x),
          std::log(x),
          std::sin(x) + std::cos(x),
          std::pow(x, T(2.5)),
          std::sqrt(x),
          std::erf(x),
          std::atan2(x, T(3)),
          std::fmod(x * 1000, T(7)),
          std::ldexp(mantissa, exponent),
          fraction + 2 * whole,
          T(std::lround(x * 9)),
          std::cbrt(x) + std::tanh(x),
          std::abs(z * z / (z + T(1))),
          std::sqrt(z).imag()};
}

TEST_F(Kernels, StandardMathGivesTheHostsResults) {
  const auto check = [&](auto x) {
    auto* results = filled<decltype(standard_math(x))>(1);
    queue().single_task([=] { *results = standard_math(x); });
    const auto got = fetch(results), expected = standard_math(x);
    for (std::size_t i = 0; i < got.size(); ++i) {
      EXPECT_NEAR(got[i], expected[i],
                  16 * std::numeric_limits<decltype(x)>::epsilon() * std::abs(expected[i]))
          << i;
    }
  };
  check(0.75F);
  if (queue().get_device().has(sycl::aspect::fp64)) check(0.75);
}

struct Packed {
  unsigned low : 5;
  int middle : 12;
  unsigned high : 7;
};
struct Colour {
  std::uint8_t channels[3];
};
constexpr int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};

/// A little of everything that makes the optimizer produce unusual code.
std::int64_t ordinary_code(int seed, Colour colour) {
  assert(seed >= 0);
  std::array<int, 16> table{};
  for (int i = 0; i < seed; ++i) table.at(i * 7 % 16) += primes[i % 8];
  std::int64_t result = *std::max_element(table.begin(), table.end());
  std::rotate(table.begin(), table.begin() + seed % 16, table.end());
  for (int i = 0; i < seed; ++i) result += std::int64_t{i} * i;
  Packed packed{static_cast<unsigned>(seed), -seed, static_cast<unsigned>(table[3])};
  packed.middle *= 5;
  switch (seed & 7) {
    case 0: result += packed.low; break;
    case 1: result *= packed.middle; break;
    case 5: result -= colour.channels[seed % 3]; break;
    default: result ^= packed.high + "constant text"[seed % 13];
  }
  return std::clamp<std::int64_t>(result, -100'000, 100'000) + __builtin_popcount(seed) +
         (seed << 29 >> 3 | seed >> 3);
}

TEST_F(Kernels, OrdinaryCodeGivesTheHostsResults) {
  auto* results = filled<std::int64_t>(64);
  Colour* colours = filled<Colour>(65, {{1, 2, 3}});
  queue().parallel_for(64, [=](int i) { results[i] = ordinary_code(i, colours[i]); });
  EXPECT_EQ(
      mismatches(results, 64, [](std::size_t i) { return ordinary_code(static_cast<int>(i), {{1, 2, 3}}); }),
      0);
}

TEST_F(Kernels, VectorsHalvesAndAtomicsWork) {
  sycl::float4* vectors = filled<sycl::float4>(64, {1, 2, 3, 4});
  float* total = filled<float>(1);
  queue().parallel_for(64, [=](sycl::id<1> i) {
    vectors[i].lo() = sycl::fmax(vectors[i].swizzle<3, 2>(), sycl::float2(3.5F));
    const sycl::half small(vectors[i].y());
    sycl::atomic_ref<float, sycl::memory_order::relaxed, sycl::memory_scope::device>(*total) +=
        sycl::dot(vectors[i], sycl::float4(1)) + static_cast<float>(small + small);
  });
  EXPECT_EQ(fetch(total), 64 * (14.5F + 7));
}

constexpr sycl::specialization_id<int> step(1);

TEST_F(Kernels, AKernelHandlerGivesSpecializationConstants) {
  int* value = filled<int>(1);
  queue().submit([&](sycl::handler& h) {
    h.set_specialization_constant<step>(42);
    h.single_task([=](sycl::kernel_handler kh) { *value = kh.get_specialization_constant<step>(); });
  });
  EXPECT_EQ(fetch(value), 42);
}

template <int Number>
constexpr sycl::specialization_id<short> numbered(-1);
constexpr sycl::specialization_id<std::array<int, 99>> long_table;

template <int... Number>
void read_many_constants(sycl::handler& h, int* values, std::integer_sequence<int, Number...>) {
  h.set_specialization_constant<long_table>({1, 2, 3});
  (h.set_specialization_constant<numbered<Number>>(3 * Number), ...);
  h.single_task([=](sycl::kernel_handler kh) {
    ((values[Number] = kh.get_specialization_constant<numbered<Number>>()), ...);
    values[0] += kh.get_specialization_constant<long_table>()[2] * kh.get_specialization_constant<step>();
  });
}

TEST_F(Kernels, SpecializationConstantsMayBeManyAndLarge) {
  int* values = filled<int>(19);
  queue().submit(
      [&](sycl::handler& h) { read_many_constants(h, values, std::make_integer_sequence<int, 19>()); });
  EXPECT_EQ(mismatches(values, 19, [](std::size_t i) { return i == 0 ? 3 : 3 * i; }), 0);
}

TEST_F(Kernels, BundlesKnowThatTheDeviceRunsAKernel) {
  const sycl::device device = queue().get_device();
  const sycl::kernel_id id = sycl::get_kernel_id<Increment>();
  EXPECT_TRUE(sycl::is_compatible({id}, device));
  const auto bundle =
      sycl::get_kernel_bundle<sycl::bundle_state::executable>(queue().get_context(), {device}, {id});
  EXPECT_GE(bundle.get_kernel(id).get_info<sycl::info::kernel_device_specific::work_group_size>(device), 64);
}

}  // namespace
