// Images as arguments of OpenCL C and SPIR-V kernels, on the devices that ONEAPI_DEVICE_SELECTOR leaves.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include <sycl/sycl.hpp>

namespace {

namespace compiler = sycl::ext::oneapi::experimental;
using sycl::access_mode;
using sycl::float4;
using sycl::image_format;

class DeviceImage : public testing::Test {
 protected:
  void SetUp() override {
    for (const sycl::device& device : sycl::device::get_devices()) {
      if (device.get_backend() != sycl::backend::ext_sluice_tbb && device.has(sycl::aspect::image)) {
        queues.emplace_back(device);
      }
    }
    if (queues.empty()) GTEST_SKIP() << "no OpenCL or Level Zero device has images";
  }

  static sycl::kernel kernel_for(const sycl::queue& queue, const std::string& name) {
    const auto read = [](const char* path) {
      std::ifstream file(path, std::ios::binary);
      return std::string(std::istreambuf_iterator<char>(file), {});
    };
    const sycl::context context = queue.get_context();
    if (queue.get_backend() == sycl::backend::opencl) {
      const auto source = compiler::create_kernel_bundle_from_source(
          context, compiler::source_language::opencl, read(SLUICE_TEST_SOURCE));
      return compiler::build(source).ext_oneapi_get_kernel(name);
    }
    const std::string module = read(SLUICE_TEST_SPIRV);
    const auto bytes = std::as_bytes(std::span(module));
    const auto source = compiler::create_kernel_bundle_from_source(context, compiler::source_language::spirv,
                                                                   std::vector(bytes.begin(), bytes.end()));
    return compiler::build(source).ext_oneapi_get_kernel(name);
  }

  template <int Dimensions>
  void expect_the_hosts_samples(sycl::range<Dimensions> size) {
    sycl::queue& queue = queues.front();
    const sycl::kernel kernel = kernel_for(queue, "sample_" + std::to_string(Dimensions) + "d");
    std::mt19937 random(size.size());
    std::vector<std::uint32_t> texels(size.size());
    for (auto& texel : texels) texel = random();

    using enum sycl::addressing_mode;
    for (const auto addressing : {mirrored_repeat, repeat, clamp_to_edge, clamp}) {
      for (const auto filtering : {sycl::filtering_mode::nearest, sycl::filtering_mode::linear}) {
        SCOPED_TRACE(testing::Message()
                     << "addressing " << int(addressing) << ", filtering " << int(filtering));
        sycl::sampled_image image(texels.data(), image_format::r8g8b8a8_unorm,
                                  {addressing, sycl::coordinate_normalization_mode::normalized, filtering},
                                  size);
        std::vector<float4> points(64);
        std::uniform_real_distribution<float> anywhere(-0.5F, 1.5F);
        for (float4& point : points) point = {anywhere(random), anywhere(random), anywhere(random), 0};
        sycl::buffer<float4> samples(points.begin(), points.end());
        queue.submit([&](sycl::handler& group) {
          group.set_args(image.template get_access<float4>(group), sycl::accessor(samples, group));
          group.parallel_for(sycl::range(points.size()), kernel);
        });

        const auto on_host = image.template get_host_access<float4>();
        const sycl::host_accessor on_device(samples);
        for (std::size_t i = 0; i < points.size(); ++i) {
          // Hardware keeps 8 bits of a filter's weights.
          ASSERT_LT(sycl::distance(on_device[i], on_host.read(points[i])), 0.02F)
              << "at " << points[i][0] << ", " << points[i][1] << ", " << points[i][2];
        }
      }
    }
  }

  std::vector<sycl::queue> queues;
};

TEST_F(DeviceImage, SamplesAgreeWithTheHosts) {
  expect_the_hosts_samples(sycl::range(5));
  expect_the_hosts_samples(sycl::range(5, 3));
  expect_the_hosts_samples(sycl::range(4, 3, 2));
}

TEST_F(DeviceImage, FormatsAgreeWithTheHosts) {
  const sycl::kernel invert = kernel_for(queues.front(), "invert");
  using enum image_format;
  for (const auto format : {r8g8b8a8_unorm, b8g8r8a8_unorm, r16g16b16a16_unorm, r16b16g16a16_sfloat}) {
    sycl::unsampled_image from(format, sycl::range(2, 1));
    sycl::unsampled_image to(r32g32b32a32_sfloat, from.get_range());
    from.get_host_access<float4>().write(sycl::int2(1, 0), float4(0, 0.25F, 0.5F, 1));
    queues.front().submit([&](sycl::handler& group) {
      group.set_args(from.get_access<const float4>(group), to.get_access<float4, access_mode::write>(group));
      group.parallel_for(sycl::range(1, 2), invert);
    });
    EXPECT_LT(sycl::distance(to.get_host_access<float4>().read(sycl::int2(1, 0)), float4(1, 0.75F, 0.5F, 0)),
              0.005F)
        << "format " << int(format);
  }
}

TEST_F(DeviceImage, APitchedImageTravelsBetweenDevicesAndTheHost) {
  const sycl::range size(3, 2, 2);
  constexpr std::size_t row = 4, slice = 12;
  std::vector<sycl::int4> memory(slice * size[2], sycl::int4(-1));
  int increments = 0;
  {
    sycl::unsampled_image home(memory.data(), image_format::r32b32g32a32_sint, size,
                               sycl::range(row, slice) * sizeof(sycl::int4));
    sycl::unsampled_image away(image_format::r16g16b16a16_sint, size);
    const auto increment = [&](sycl::queue& queue, auto& from, auto& to) {
      queue.submit([&](sycl::handler& group) {
        group.set_args(from.template get_access<const sycl::int4>(group),
                       to.template get_access<sycl::int4, access_mode::write>(group, sycl::no_init));
        group.parallel_for(sycl::range(size[2], size[1], size[0]), kernel_for(queue, "increment"));
      });
      ++increments;
    };
    for (int round = 0; round < 2; ++round) {
      increment(queues.front(), home, away);
      increment(queues.back(), away, home);
      const auto on_host = home.get_host_access<sycl::int4>();
      on_host.write(sycl::int4(2, 1, 1, 0), on_host.read(sycl::int4(2, 1, 1, 0)) + 100);
    }
  }
  for (std::size_t i = 0; i < memory.size(); ++i) {
    const bool padding = i % row >= size[0] || i % slice / row >= size[1];
    const int expected = padding ? -1 : increments - 1 + (i == slice + row + 2 ? 200 : 0);
    EXPECT_EQ(memory[i].z(), expected) << "at " << i;
  }
}

TEST_F(DeviceImage, ACppKernelWithAnImageIsRefused) {
  sycl::unsampled_image image(image_format::r8g8b8a8_uint, sycl::range(1));
  const auto use = [&] {
    queues.front().submit([&](sycl::handler& group) {
      group.single_task([out = image.get_access<sycl::uint4>(group)] { out.write(0, sycl::uint4(1)); });
    });
  };
  EXPECT_THAT(use,
              testing::ThrowsMessage<sycl::exception>(testing::HasSubstr("a C++ kernel cannot use image")));
}

TEST_F(DeviceImage, AnImageTooLargeForTheDeviceIsRefused) {
  const std::size_t limit = queues.front().get_device().get_info<sycl::info::device::image2d_max_width>();
  sycl::unsampled_image image(image_format::r8g8b8a8_uint, sycl::range(limit + 1, 1));
  const auto use = [&] {
    queues.front().submit([&](sycl::handler& group) { image.get_access<const sycl::uint4>(group); });
  };
  EXPECT_THAT(use, testing::ThrowsMessage<sycl::exception>(testing::HasSubstr(std::to_string(limit))));
}

}  // namespace
