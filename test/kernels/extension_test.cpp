// The extensions that kernels use.

#include <complex>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include <sycl/ext/oneapi/dot_product.hpp>

#include "test/kernels/fixture.hpp"

namespace {

namespace oneapi = sycl::ext::oneapi;
namespace syclex = oneapi::experimental;
using oneapi::bfloat16;

using Extensions = Kernels;

TEST_F(Extensions, AFunctionFindsItsWorkItemBeforeAndAfterABarrier) {
  auto* const report = filled<Report>(1);
  int* const handed = filled<int>(6 * 40);
  queue().parallel_for(sycl::nd_range<2>({6, 40}, {2, 20}), [=](sycl::nd_item<2> item) {
    KERNEL_CHECK(report, oneapi::this_work_item::get_nd_item<2>() == item);
    handed[item.get_global_linear_id()] = 1;
    sycl::group_barrier(oneapi::this_work_item::get_work_group<2>());
    KERNEL_CHECK(report, handed[item.get_global_id(0) * 40 + item.get_group(1) * 20 + 19] == 1);
    KERNEL_CHECK(report, sycl::khr::this_nd_item<2>().get_global_id() == item.get_global_id());
  });
  EXPECT_TRUE(passed(fetch(report)));
}

TEST_F(Extensions, ABallotHasABitForEachWorkItemOfTheSubGroup) {
  if (!queue().get_device().has(sycl::aspect::host_debuggable) &&
      queue().get_device().get_info<sycl::info::device::sub_group_sizes>().back() == 1)
    GTEST_SKIP() << "the device has no sub-groups";
  auto* const report = filled<Report>(1);
  queue().parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
    const sycl::sub_group lanes = oneapi::this_work_item::get_sub_group();
    const std::uint32_t size = lanes.get_local_linear_range();
    const std::uint32_t lane = lanes.get_local_linear_id();
    KERNEL_CHECK(report, lanes == item.get_sub_group() && lane == item.get_sub_group().get_local_linear_id());
    oneapi::sub_group_mask even = oneapi::group_ballot(lanes, lane % 2 == 0);
    std::uint8_t low = 0;
    even.extract_bits(low);
    KERNEL_CHECK(
        report, even.count() == (size + 1) / 2 && even[lane] == (lane % 2 == 0) && (size < 8 || low == 0x55));
    KERNEL_CHECK(report,
                 (even | ~even).all() && (even & even << 1).none() && even.find_high() == (size - 1) / 2 * 2);
    even.insert_bits(std::uint64_t{1});
    KERNEL_CHECK(report,
                 even == oneapi::sub_group_mask(1) && oneapi::sub_group_mask().find_low() == even.size());
    KERNEL_CHECK(report, lanes.shuffle_xor(lane, size - 1) == size - 1 - lane);

    const sycl::khr::sub_group view = lanes;
    const sycl::khr::work_group<1> whole = item.get_group();
    KERNEL_CHECK(report,
                 view.size() == size && get_member_item(view).linear_id() == lane && whole.size() == 64);
    KERNEL_CHECK(report, leader_of(whole) == (get_member_item(whole).id() == 0) && whole.range().size() == 1);
  });
  EXPECT_TRUE(passed(fetch(report)));
}

syclex::work_group_static<int[32]> shared_row;

int& shared_word() {
#if defined(SLUICE_DEVICE_CODE) || defined(__SYCL_DEVICE_ONLY__)
  syclex::work_group_static<int> word;
#else
  static syclex::work_group_static<int> word;
#endif
  return *&word;
}

TEST_F(Extensions, EachVariableInLocalMemoryIsApartFromTheOthersAndFromOtherGroups) {
  int* const out = filled<int>(64 * 32);
  queue().submit([&](sycl::handler& h) {
    const sycl::local_accessor<int> accessed(32, h);
    h.parallel_for(sycl::nd_range<1>(64UL * 32, 32), [=](sycl::nd_item<1> item) {
      const std::size_t own = item.get_local_id(0);
      const int group = static_cast<int>(item.get_group(0));
      auto& first = *oneapi::group_local_memory_for_overwrite<int[32]>(item.get_group());
      auto& second = *oneapi::group_local_memory<int[32]>(item.get_group());
      const int& given = *oneapi::group_local_memory<int>(item.get_group(), group);
      first[own] = 1;
      second[own] += 2 * group;
      shared_row[own] = 4;
      accessed[own] = 8;
      if (own == 5) shared_word() = 16;
      sycl::group_barrier(item.get_group());
      const std::size_t other = 31 - own;
      out[item.get_global_id(0)] =
          first[other] + second[other] + shared_row[other] + accessed[other] + shared_word() + given;
    });
  });
  EXPECT_EQ(mismatches(out, 64UL * 32, [](std::size_t i) { return 29 + 3 * (i / 32); }), 0U);
}

/// A bit for each of the global, local and private spaces that the pointer can be cast to.
int spaces_of(const int* pointer) {
  using sycl::khr::dynamic_addrspace_cast;
  return int{dynamic_addrspace_cast<sycl::addrspace_global>(pointer).get() == pointer} +
         2 * int{dynamic_addrspace_cast<sycl::addrspace_local>(pointer).get() == pointer} +
         4 * int{dynamic_addrspace_cast<sycl::addrspace_private>(pointer).get() == pointer};
}

TEST_F(Extensions, ADynamicCastGivesNullForAPointerIntoAnotherAddressSpace) {
  auto* const report = filled<Report>(1);
  const int* const zeros = filled<int>(32);
  // OpenCL's drivers for CPUs, on which the Level Zero test driver runs too, let every cast succeed.
  const sycl::backend backend = queue().get_backend();
  const bool is_lenient = backend == sycl::backend::opencl || backend == sycl::backend::ext_oneapi_level_zero;
  const auto lies_in = [=](const int* pointer, int space) {
    return spaces_of(pointer) == space || (is_lenient && spaces_of(pointer) == 7);
  };
  const auto check_without_groups = [=] {
    const int own = *zeros;
    KERNEL_CHECK(report, lies_in(zeros, 1) && lies_in(&own, 4));
  };
  queue().single_task(check_without_groups);
  queue().parallel_for(100, [=](sycl::id<1>) { check_without_groups(); });
  queue().submit([&](sycl::handler& commands) {
    const sycl::local_accessor<int> accessed(32, commands);
    commands.parallel_for(sycl::nd_range<1>(64, 32), [=](sycl::nd_item<1> item) {
      const std::size_t lane = item.get_local_id(0);
      const int own[2] = {zeros[lane], 1};
      const int* const pointers[] = {zeros + lane, &accessed[lane], own + zeros[lane]};
      KERNEL_CHECK(report, lies_in(oneapi::group_local_memory<int>(item.get_group()).get(), 2));
      sycl::group_barrier(item.get_group());
      KERNEL_CHECK(report, lies_in(pointers[lane % 3], 1 << lane % 3));
    });
  });
  EXPECT_TRUE(passed(fetch(report)));
}

syclex::device_global<int[4]> counts;
syclex::device_global<const float[2], decltype(syclex::properties{syclex::device_image_scope})> weights{0.5,
                                                                                                        2};

TEST_F(Extensions, ADeviceGlobalKeepsItsValueBetweenKernelsAndCopies) {
  const int ten = 10;
  queue().copy(&ten, counts, 1, 2);
  queue().parallel_for(4, [](sycl::id<1> i) { counts[i[0]] += static_cast<int>(4 * weights[i[0] % 2]); });
  queue().single_task([] { counts.get()[0] += counts[2]; });
  std::vector<int> seen(4);
  queue().memcpy(seen.data(), counts).wait();
  EXPECT_EQ(seen, (std::vector{14, 8, 12, 8}));
  EXPECT_THROW(queue().memcpy(counts, &ten, 4, 13), sycl::exception);
}

TEST_F(Extensions, AGroupLoadsBlocksAndStoresStripes) {
  std::vector<int> numbers(32UL * 3);
  std::iota(numbers.begin(), numbers.end(), 0);
  int* const data = upload(numbers);
  auto* const report = filled<Report>(1);
  queue().parallel_for(sycl::nd_range<1>(32, 32), [=](sycl::nd_item<1> item) {
    const auto own = static_cast<int>(item.get_local_id(0));
    long one = 0;
    sycl::int2 two;
    int three[3];
    syclex::group_load(item.get_group(), data + 1, one);
    syclex::group_load(item.get_group(), data, two, syclex::properties{syclex::data_placement_striped});
    syclex::group_load(item.get_group(), data, sycl::span{three},
                       syclex::properties{syclex::alignment<16>, syclex::full_group});
    KERNEL_CHECK(report, one == own + 1 && two[0] == own && two[1] == own + 32);
    syclex::group_store(item.get_group(), sycl::span{three}, data,
                        syclex::properties{syclex::data_placement_striped});
  });
  EXPECT_TRUE(passed(fetch(report)));
  EXPECT_EQ(mismatches(data, numbers.size(), [](std::size_t i) { return i % 32 * 3 + i / 32; }), 0U);
}

TEST_F(Extensions, AVectorIsLoadedFromAnAccessorAndStoredToIt) {
  std::vector numbers{1, 2, 0, 0};
  {
    sycl::buffer<int> buffer(numbers);
    queue().submit([&](sycl::handler& commands) {
      const sycl::accessor elements(buffer, commands);
      commands.single_task([=] {
        sycl::int2 pair;
        pair.load(0, elements);
        (pair * 3).store(1, elements);
      });
    });
  }
  EXPECT_EQ(numbers, (std::vector{1, 2, 3, 6}));
}

TEST_F(Extensions, ADotProductTakesTheSignOfItsBytesFromTheirWord) {
  const auto* const word = filled<std::uint32_t>(1, 0xff020180);
  int* const out = filled<int>(2);
  queue().single_task([=] {
    out[0] = oneapi::dot_acc(*word, 0x01010101, 5);
    out[1] = oneapi::dot_acc(static_cast<std::int32_t>(*word), 0x01010101U, 5);
  });
  EXPECT_EQ(download(out, 2), (std::vector{255 + 2 + 1 + 128 + 5, -1 + 2 + 1 - 128 + 5}));
}

TEST_F(Extensions, Bfloat16RoundsOnceToNearestEven) {
  auto* const report = filled<Report>(1);
  const float* const ones = filled<float>(4, 1);
  queue().single_task([=] {
    const float one = syclex::cuda::ldg(sycl::ext::intel::device_ptr<const float>(ones).get());
    KERNEL_CHECK(report, syclex::cuda::ldg(reinterpret_cast<const sycl::float4*>(ones)).w() == 1);
    KERNEL_CHECK(report, bfloat16(one + 0x1p-8F) == 1 && bfloat16(one + 0x3p-8F) == 1 + 0x1p-6F);
    KERNEL_CHECK(report, syclex::isnan(bfloat16(sycl::bit_cast<float>(0x7f800000U + unsigned(one)))));
    // The product is a tie, which only the tiny addend breaks.
    const bfloat16 a = 17 * one;
    KERNEL_CHECK(report, a * a == 288 && syclex::fma(a, a, bfloat16(0x1p-40F)) == 290);
    KERNEL_CHECK(report, syclex::fma(a, bfloat16(19), bfloat16(-0x1p-40F)) == 322);
    const sycl::marray<bfloat16, 2> roots = syclex::sqrt(sycl::marray<bfloat16, 2>(4 * one, 9) * bfloat16(4));
    KERNEL_CHECK(report, roots[0] == 4 && roots[1] == 6 && sycl::half(roots[1]) == 6);
    KERNEL_CHECK(report, sycl::vec<float, 2>(one + 0x1p-9F)
                                 .convert<bfloat16, sycl::rounding_mode::rtp>()
                                 .convert<float>()[1] == 1 + 0x1p-7F);
  });
  EXPECT_TRUE(passed(fetch(report)));
}

TEST_F(Extensions, ComplexNumbersOfHalvesAndFloatsWorkInKernels) {
  auto* const z = filled<syclex::complex<float>>(1, {3, 4});
  queue().single_task([=] {
    const syclex::complex<sycl::half> narrow = *z;
    *z = syclex::sqrt(*z * syclex::complex<float>(conj(narrow))) +
         syclex::complex<float>(0, syclex::abs(*z)) / 2;
  });
  EXPECT_LT(std::abs(std::complex<float>(fetch(z)) - std::complex<float>(5, 2.5)), 1e-5);
}

TEST_F(Extensions, GroupAlgorithmsAndReductionsKeepTheirOlderNames) {
  int* const sum = filled<int>(1);
  const int* const threes = filled<int>(10, 3);
  queue().parallel_for(sycl::nd_range<1>(8, 8), oneapi::reduction(sum, oneapi::plus<int>()),
                       [=](sycl::nd_item<1> item, auto& total) {
                         total += oneapi::reduce(item.get_group(), 1, oneapi::plus<>()) +
                                  oneapi::reduce(item.get_group(), threes, threes + 10, oneapi::plus<>());
                       });
  EXPECT_EQ(fetch(sum), 8 * 38);
}

static_assert(
    std::is_same_v<decltype(syclex::properties{syclex::sub_group_size<8>, syclex::work_group_size<2, 3>}),
                   decltype(syclex::properties{syclex::work_group_size<2, 3>, syclex::sub_group_size<8>})>);
static_assert(
    syclex::properties{syclex::work_group_size<2, 3>}.get_property<syclex::work_group_size_key>()[1] == 3);
static_assert(!syclex::empty_properties_t::has_property<syclex::sub_group_size_key>());

}  // namespace
