#include <string>

#include "fixture.hpp"

// For tools that read this file with plain clang.
#pragma clang diagnostic ignored "-Wunknown-attributes"

namespace {

using sycl::aspect;
using sycl::errc;

template <typename Launch>
std::error_code error_of(Launch launch) {
  try {
    launch();
    return errc::success;
  } catch (const sycl::exception& error) {
    return error.code();
  }
}

std::error_code supported_if(bool condition) {
  return condition ? errc::success : errc::kernel_not_supported;
}

template <typename Name>
sycl::kernel kernel_named(const sycl::queue& queue) {
  const sycl::kernel_id id = sycl::get_kernel_id<Name>();
  return sycl::get_kernel_bundle<sycl::bundle_state::executable>(queue.get_context(), {queue.get_device()},
                                                                 {id})
      .get_kernel(id);
}

#define GROUPS_OF(...) [[using sycl: reqd_work_group_size(__VA_ARGS__)]]

/// Each overload has an attribute of its own, in another of the places that one may have.
template <int Size>
struct Counter {
  int* count;

  GROUPS_OF(Size) void operator()(sycl::nd_item<1>) const;
  void operator() GROUPS_OF(2, Size > 4 ? Size : 4)(sycl::nd_item<2>) const { add(); }
  void operator()(sycl::nd_item<3>) const noexcept GROUPS_OF(1, 2, Size) { add(); }

  void add() const {
    ++sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(*count);
  }
};

template <int Size>
void Counter<Size>::operator()(sycl::nd_item<1>) const {
  add();
}

TEST_F(Kernels, AFunctionObjectRunsOnlyInTheWorkGroupsThatItRequires) {
  int* count = filled<int>(1);
  const auto launch = [&](auto size) {
    return error_of([&] { queue().parallel_for(sycl::nd_range(size, size), Counter<8>{count}); });
  };
  EXPECT_EQ(launch(sycl::range(8)), errc::success);
  EXPECT_EQ(launch(sycl::range(4)), errc::nd_range);
  EXPECT_EQ(launch(sycl::range(2, 8)), errc::success);
  EXPECT_EQ(launch(sycl::range(8, 2)), errc::nd_range);
  EXPECT_EQ(launch(sycl::range(1, 2, 8)), errc::success);
  EXPECT_EQ(launch(sycl::range(1, 1, 16)), errc::nd_range);
  EXPECT_EQ(fetch(count), 8 + 16 + 16);
}

template <std::size_t Size>
class Sized;

template <std::size_t Size>
std::error_code launch_sized(sycl::queue& queue, std::size_t size, int* data) {
  return error_of([&] {
    queue.parallel_for<Sized<Size>>(sycl::nd_range<1>(size, size),
                                    [=](auto item) noexcept(true)
                                        GROUPS_OF(Size) -> void { data[item.get_global_id()] = 1; });
  });
}

TEST_F(Kernels, EachInstanceOfALambdaRequiresItsOwnWorkGroups) {
  constexpr std::size_t huge = std::size_t{1} << 32;
  int* data = filled<int>(32);
  EXPECT_EQ(launch_sized<16>(queue(), 32, data), errc::nd_range);
  EXPECT_EQ(launch_sized<huge>(queue(), huge, data), errc::kernel_not_supported);
  EXPECT_EQ(launch_sized<16>(queue(), 16, data), errc::success);
  EXPECT_EQ(mismatches(data, 32, [](std::size_t i) { return i < 16; }), 0);

  EXPECT_TRUE(sycl::is_compatible<Sized<16>>(queue().get_device()));
  EXPECT_FALSE(sycl::is_compatible<Sized<huge>>(queue().get_device()));
  EXPECT_FALSE((sycl::has_kernel_bundle<Sized<huge>, sycl::bundle_state::executable>(queue().get_context())));
  namespace info = sycl::info::kernel_device_specific;
  const sycl::kernel kernel = kernel_named<Sized<16>>(queue());
  EXPECT_EQ(kernel.get_info<info::compile_work_group_size>(queue().get_device()), sycl::range(1, 1, 16));
  EXPECT_EQ(kernel.get_info<info::work_group_size>(queue().get_device()), 16);
}

TEST_F(Kernels, LaunchesThatLeaveTheWorkGroupsOpenGetTheRequiredOnes) {
  int* data = filled<int>(40);
  queue().submit([&](sycl::handler& cgh) {
    cgh.parallel_for_work_group(sycl::range(3), [=](sycl::group<1> group) GROUPS_OF(5) {
      group.parallel_for_work_item([&](sycl::h_item<1> item) { data[item.get_global_id()] += 1; });
    });
  });
  queue().parallel_for(37, [=](sycl::id<1> i) GROUPS_OF(6) { data[i] += 10; });
  EXPECT_EQ(mismatches(data, 40, [](std::size_t i) { return (i < 15 ? 1 : 0) + (i < 37 ? 10 : 0); }), 0);
}

namespace syclex = sycl::ext::oneapi::experimental;

struct InPairs {
  int* count;
  void operator()(sycl::nd_item<1> item) const { count[item.get_global_id(0)] += 1; }
  auto get(syclex::properties_tag) const { return syclex::properties{syclex::work_group_size<2>}; }
};

TEST_F(Kernels, PropertiesBindAsAttributesDo) {
  int* data = filled<int>(5);
  EXPECT_EQ(error_of([&] { queue().parallel_for(sycl::nd_range<1>(4, 4), InPairs{data}); }), errc::nd_range);
  queue().parallel_for(sycl::nd_range<1>(4, 2), InPairs{data});
  const auto add = [=](sycl::nd_item<1> item, auto& sum) { sum += data[item.get_global_id(0)]; };
  const auto launch = [&](auto properties) {
    return error_of([&] {
      queue().parallel_for(sycl::nd_range<1>(4, 4), properties, sycl::reduction(data + 4, sycl::plus<>()),
                           add);
    });
  };
  EXPECT_EQ(launch(syclex::properties{syclex::work_group_size<2>}), errc::nd_range);
  EXPECT_EQ(launch(syclex::properties{syclex::work_group_size<4>}), errc::success);
  EXPECT_EQ(
      error_of([&] { queue().single_task(syclex::properties{syclex::device_has<aspect::custom>}, [] {}); }),
      errc::kernel_not_supported);
  EXPECT_EQ(fetch(data + 4), 4);
}

TEST_F(Kernels, HintsAreReportedAndBindNothing) {
  int* data = filled<int>(9);
  queue().parallel_for<class hinted>(
      sycl::nd_range<2>({3, 3}, {1, 3}),
      [=](sycl::nd_item<2> item)
          [[sycl::work_group_size_hint(1'000, 4), sycl::vec_type_hint(sycl::vec<int, 4>)]] {
            // Nothing in a literal is an attribute.
            data[item.get_global_linear_id()] = sizeof(R"(" [[sycl::reqd_work_group_size(7)]] {)") + '"';
          });
  EXPECT_EQ(mismatches(data, 9, [](std::size_t) { return 38 + '"'; }), 0);
  EXPECT_EQ(kernel_named<class hinted>(queue()).get_info<sycl::info::kernel::attributes>(),
            "work_group_size_hint(1000,4) vec_type_hint(sycl::vec<int, 4>)");
}

template <int Size>
class InSubGroups;

template <int Size>
void check_sub_groups(sycl::queue& queue, int* seen) {
  const sycl::device device = queue.get_device();
  const auto sizes = device.get_info<sycl::info::device::sub_group_sizes>();
  const bool is_offered = std::count(sizes.begin(), sizes.end(), Size) != 0;
  const auto launch = [&] {
    queue.parallel_for<InSubGroups<Size>>(
        sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(Size)]] {
          if (item.get_global_id(0) == 0)
            *seen = static_cast<int>(item.get_sub_group().get_local_linear_range());
        });
  };
  ASSERT_EQ(error_of(launch), supported_if(is_offered)) << Size;
  if (!is_offered) return;
  int size = 0;
  queue.copy(seen, &size, 1).wait_and_throw();
  EXPECT_EQ(size, Size);
  using sycl::info::kernel_device_specific::compile_sub_group_size;
  EXPECT_EQ(kernel_named<InSubGroups<Size>>(queue).template get_info<compile_sub_group_size>(device), Size);
}

TEST_F(Kernels, SubGroupsHaveTheRequiredSizeOrTheKernelIsRefused) {
  int* seen = filled<int>(1);
  check_sub_groups<1>(queue(), seen);
  check_sub_groups<3>(queue(), seen);
  check_sub_groups<16>(queue(), seen);
  check_sub_groups<32>(queue(), seen);
}

template <aspect... Aspects>
[[sycl::device_has(Aspects...)]] void increment_on(int* count) {
  ++*count;
}

TEST_F(Kernels, DeviceHasCountsOnKernelsAndOnWhatTheyCall) {
  int* count = filled<int>(1);
  const sycl::device device = queue().get_device();
  const auto launch = [&](auto kernel) { return error_of([&] { queue().single_task(kernel); }); };
  EXPECT_EQ(launch([=]() [[sycl::device_has(aspect::gpu)]] { ++*count; }), supported_if(device.is_gpu()));
  EXPECT_EQ(launch([=] { increment_on<aspect::cpu>(count); }), supported_if(device.is_cpu()));
  EXPECT_EQ(launch([=] { increment_on<aspect::cpu, aspect::gpu>(count); }), errc::kernel_not_supported);
  EXPECT_EQ(launch([=] { increment_on<>(count); }), errc::success);
  EXPECT_EQ(fetch(count), 2);
}

TEST_F(Kernels, AKernelThatCallsAnotherDoesNotTakeOverItsWorkGroups) {
  int* count = filled<int>(1);
  queue().parallel_for(sycl::nd_range<1>(3, 3), [=](sycl::nd_item<1> item) { Counter<8>{count}(item); });
  EXPECT_EQ(fetch(count), 3);
}

}  // namespace
