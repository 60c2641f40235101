// Platforms, devices, sub-devices and contexts.

#include <algorithm>
#include <latch>

#include "core/platform/context_impl.hpp"
#include "test/platform/support.hpp"

namespace {

namespace device_info = sycl::info::device;
using sycl::errc;
using sycl::info::partition_property;

TEST(Devices, EnumerationByPlatformAndByTypeGivesTheSameHandles) {
  std::vector<sycl::device> by_platform;
  for (const sycl::platform& platform : sycl::platform::get_platforms()) {
    for (const sycl::device& device : platform.get_devices()) {
      EXPECT_TRUE(device.get_platform() == platform);
      EXPECT_TRUE(sycl::detail::device_impl::of(sycl::detail::impl_access::impl(device)->native()).handle() ==
                  device);
      by_platform.push_back(device);
    }
  }
  EXPECT_TRUE(by_platform == sycl::device::get_devices());
  EXPECT_TRUE(sycl::device::get_devices(sycl::info::device_type::automatic) == std::vector{sycl::device()});
  EXPECT_TRUE(sycl::device::get_devices(sycl::info::device_type::host).empty());
}

TEST(Devices, OnlyOpenCLsAnswerTheQueriesThatAreOpenCLs) {
  for (const sycl::device& device : sycl::device::get_devices()) {
    if (device.get_backend() == sycl::backend::opencl) {
      EXPECT_EQ(device.get_info<device_info::profile>(), "FULL_PROFILE");
      continue;
    }
    EXPECT_THAT([&] { device.get_info<device_info::profile>(); }, refuses(errc::invalid, "only on OpenCL"));
    EXPECT_THAT([&] { device.get_info<device_info::execution_capabilities>(); }, refuses(errc::invalid));
    EXPECT_THAT([&] { device.get_info<device_info::preferred_interop_user_sync>(); }, refuses(errc::invalid));
  }
}

TEST(Devices, EachMeetsTheSpecificationsMinimaAndAgreesWithItself) {
  for (const sycl::device& device : sycl::device::get_devices()) {
    SCOPED_TRACE(device.get_info<device_info::name>());
    EXPECT_GE(device.get_info<device_info::max_compute_units>(), 1);
    EXPECT_GE(device.get_info<device_info::local_mem_size>(), 32 << 10);
    EXPECT_GE(device.get_info<device_info::max_parameter_size>(), 1024);
    EXPECT_GE(device.get_info<device_info::max_num_sub_groups>(), 1);
    EXPECT_LE(device.get_info<device_info::max_mem_alloc_size>(),
              device.get_info<device_info::global_mem_size>());
    EXPECT_EQ(device.get_info<device_info::max_work_item_sizes<1>>()[0],
              device.get_info<device_info::max_work_item_sizes<3>>()[2]);
    EXPECT_EQ(device.has(sycl::aspect::fp64), device.get_info<device_info::native_vector_width_double>() > 0);
    EXPECT_EQ(device.has(sycl::aspect::fp16), !device.get_info<device_info::half_fp_config>().empty());
    EXPECT_EQ(device.is_gpu(),
              std::ranges::count(device.get_info<device_info::aspects>(), sycl::aspect::gpu) == 1);
    EXPECT_THAT([&] { device.get_info<device_info::parent_device>(); },
                refuses(errc::invalid, "not a sub-device"));
  }
}

TEST(Contexts, APlatformHasOneDefaultContextWithAllItsDevices) {
  const sycl::platform platform;
  EXPECT_TRUE(platform.khr_get_default_context() == platform.ext_oneapi_get_default_context());
  EXPECT_TRUE(platform.khr_get_default_context().get_devices() == platform.get_devices());
  EXPECT_TRUE(sycl::context(platform) != platform.khr_get_default_context());
}

TEST_F(WithOpenCl, AContextNeedsDevicesOfOnePlatform) {
  EXPECT_THAT([] { sycl::context(std::vector<sycl::device>{}); },
              refuses(errc::invalid, "at least one device"));
  EXPECT_THAT([&] { sycl::context({sycl::device(), opencl}); }, refuses(errc::invalid, "one platform"));
  EXPECT_EQ(sycl::context({opencl, opencl}).get_devices().size(), 1);
}

class SubDevices : public testing::Test {
 protected:
  void SetUp() override {
    if (units < 2) GTEST_SKIP() << "one CPU cannot be partitioned";
  }

  const sycl::device whole;
  const std::size_t units = whole.get_info<device_info::max_compute_units>();
};

TEST_F(SubDevices, ShareOutTheComputeUnitsOfTheirParent) {
  const auto singles = whole.create_sub_devices<partition_property::partition_equally>(1);
  ASSERT_EQ(singles.size(), units);
  EXPECT_TRUE(singles[0] != singles[1]);
  EXPECT_TRUE(singles[1].get_info<device_info::parent_device>() == whole);
  EXPECT_EQ(singles[1].get_info<device_info::partition_type_property>(),
            partition_property::partition_equally);
  EXPECT_TRUE(sycl::context(singles).get_devices() == singles);

  const auto uneven = whole.create_sub_devices<partition_property::partition_by_counts>({units - 1, 0, 1});
  ASSERT_EQ(uneven.size(), 2);
  EXPECT_EQ(uneven[0].get_info<device_info::max_compute_units>(), units - 1);
}

TEST_F(SubDevices, RunTheirKernelsSideBySideInTheContextOfTheirParent) {
  const auto singles = whole.create_sub_devices<partition_property::partition_equally>(1);
  const sycl::context context(whole);
  sycl::queue first(context, singles[0]);
  sycl::queue second(context, singles[1]);
  // Neither kernel ends until both have begun, which one shared arena of one thread would never allow.
  std::latch begun(2);
  const auto meet = [begun = &begun] { begun->arrive_and_wait(); };
  sycl::event::wait({first.single_task(meet), second.single_task(meet)});
  EXPECT_TRUE(begun.try_wait());
  EXPECT_THAT([&] { sycl::queue(sycl::context(singles[0]), whole); }, refuses(errc::invalid));
}

TEST_F(SubDevices, ImpossiblePartitionsAreRefused) {
  const auto equally = [](const sycl::device& device, std::size_t count) {
    return device.create_sub_devices<partition_property::partition_equally>(count);
  };
  EXPECT_THAT([&] { equally(whole, 0); }, refuses(errc::invalid));
  EXPECT_THAT([&] { equally(whole, units + 1); }, refuses(errc::invalid));
  EXPECT_THAT([&] { equally(equally(whole, 1)[0], 1); }, refuses(errc::feature_not_supported));
  EXPECT_THAT([&] { whole.create_sub_devices<partition_property::partition_by_counts>({1, SIZE_MAX}); },
              refuses(errc::invalid));
  EXPECT_THAT(
      [&] {
        whole.create_sub_devices<partition_property::partition_by_affinity_domain>(
            sycl::info::partition_affinity_domain::L1_cache);
      },
      refuses(errc::feature_not_supported));
}

}  // namespace
