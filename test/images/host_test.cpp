#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include <sycl/sycl.hpp>

namespace {

using sycl::access_mode;
using sycl::addressing_mode;
using sycl::filtering_mode;
using sycl::float4;
using sycl::image_format;
using sycl::int4;
using testing::ElementsAre;
using testing::Pointwise;

constexpr auto normalized = sycl::coordinate_normalization_mode::normalized;
constexpr auto unnormalized = sycl::coordinate_normalization_mode::unnormalized;

template <class T>
std::array<double, 4> channels(const sycl::vec<T, 4>& color) {
  return {double(color[0]), double(color[1]), double(color[2]), double(color[3])};
}

template <class Stored, class Color>
void expect_conversion(image_format format, Color written, std::array<Stored, 4> stored,
                       std::array<double, 4> read) {
  SCOPED_TRACE(static_cast<int>(format));
  std::array<Stored, 4> texel{};
  {
    sycl::unsampled_image<1> image(texel.data(), format, 1);
    EXPECT_EQ(image.byte_size(), sizeof texel);
    const auto access = image.get_host_access<Color>();
    access.write(0, written);
    EXPECT_THAT(channels(access.read(0)), Pointwise(testing::DoubleNear(1e-7), read));
  }
  EXPECT_EQ(texel, stored);
}

TEST(Image, EachFormatRoundsAndSaturatesAsOpenClDoes) {
  using enum image_format;
  using sycl::uint4;
  const float4 shades{-1, 0.5F, 2, NAN};
  expect_conversion<std::uint8_t>(r8g8b8a8_unorm, shades, {0, 128, 255, 0}, {0, 128 / 255.0, 1, 0});
  expect_conversion<std::uint8_t>(b8g8r8a8_unorm, shades, {255, 128, 0, 0}, {0, 128 / 255.0, 1, 0});
  expect_conversion<std::uint16_t>(r16g16b16a16_unorm, shades, {0, 32768, 65535, 0},
                                   {0, 32768 / 65535.0, 1, 0});
  const int4 ints{INT32_MIN, -5, 300, INT32_MAX};
  expect_conversion<std::int8_t>(r8g8b8a8_sint, ints, {-128, -5, 127, 127}, {-128, -5, 127, 127});
  expect_conversion<std::int16_t>(r16g16b16a16_sint, ints, {-32768, -5, 300, 32767},
                                  {-32768, -5, 300, 32767});
  expect_conversion<int>(r32b32g32a32_sint, ints, {INT32_MIN, -5, 300, INT32_MAX}, channels(ints));
  const uint4 counts{0, 5, 300, UINT32_MAX};
  expect_conversion<std::uint8_t>(r8g8b8a8_uint, counts, {0, 5, 255, 255}, {0, 5, 255, 255});
  expect_conversion<std::uint16_t>(r16g16b16a16_uint, counts, {0, 5, 300, 65535}, {0, 5, 300, 65535});
  expect_conversion<unsigned>(r32b32g32a32_uint, counts, {0, 5, 300, UINT32_MAX}, channels(counts));
  const float4 reals{1, -2, 0.5F, 2049};
  expect_conversion<std::uint16_t>(r16b16g16a16_sfloat, reals, {0x3c00, 0xc000, 0x3800, 0x6800},
                                   {1, -2, 0.5, 2048});
  expect_conversion<float>(r32g32b32a32_sfloat, reals, {1, -2, 0.5F, 2049}, channels(reals));
  expect_conversion<float>(r32g32b32a32_sfloat, reals.convert<sycl::half>(), {1, -2, 0.5F, 2048},
                           {1, -2, 0.5, 2048});
}

/// What a row of the texels 10, 20, 30 and 40 gives at each coordinate.
std::vector<float> sample_row(sycl::image_sampler sampler, std::vector<float> coordinates) {
  const std::array<float4, 4> texels{float4(10), float4(20), float4(30), float4(40)};
  sycl::sampled_image<1> image(texels.data(), image_format::r32g32b32a32_sfloat, sampler, texels.size());
  const auto access = image.get_host_access<float4>();
  for (float& coordinate : coordinates) coordinate = access.read(coordinate).w();
  return coordinates;
}

TEST(Image, SamplersAddressAndFilterAsOpenClDoes) {
  using enum addressing_mode;
  using enum filtering_mode;
  EXPECT_THAT(sample_row({none, unnormalized, nearest}, {0, 0.99F, 1, 3.5F}), ElementsAre(10, 10, 20, 40));
  EXPECT_THAT(sample_row({none, normalized, linear}, {0.125F, 0.25F, 0.5625F}), ElementsAre(10, 15, 27.5));
  EXPECT_THAT(sample_row({clamp_to_edge, unnormalized, nearest}, {-7, 4, INFINITY}), ElementsAre(10, 40, 40));
  EXPECT_THAT(sample_row({clamp_to_edge, unnormalized, linear}, {0, 4, 1e30F}), ElementsAre(10, 40, 40));
  EXPECT_THAT(sample_row({clamp, unnormalized, nearest}, {-0.1F, 0, 4}), ElementsAre(0, 10, 0));
  EXPECT_THAT(sample_row({clamp, unnormalized, linear}, {-9, 0, 4.25F, 9}), ElementsAre(0, 5, 10, 0));
  EXPECT_THAT(sample_row({repeat, normalized, nearest}, {-0.1F, 1, 2.3F}), ElementsAre(40, 10, 20));
  EXPECT_THAT(sample_row({repeat, normalized, linear}, {0, 1.0625F, -0.125F}), ElementsAre(25, 17.5, 40));
  EXPECT_THAT(sample_row({mirrored_repeat, normalized, nearest}, {-0.1F, 1, 1.3F, 2.3F}),
              ElementsAre(10, 40, 30, 20));
  EXPECT_THAT(sample_row({mirrored_repeat, normalized, linear}, {0, 1, 1.25F}), ElementsAre(10, 40, 35));
}

TEST(Image, AKernelInterpolatesInThreeDimensions) {
  std::array<float4, 8> corners;
  for (int i = 0; i < 8; ++i) corners[i] = float4(i & 1, i >> 1 & 1, i >> 2, i == 7);
  sycl::sampled_image image(corners.data(), image_format::r32g32b32a32_sfloat,
                            {addressing_mode::clamp_to_edge, unnormalized, filtering_mode::linear},
                            sycl::range(2, 2, 2));
  sycl::buffer<float4> result(1);
  sycl::queue().submit([&](sycl::handler& group) {
    const sycl::sampled_image_accessor<const float4, 3> in = image.get_access<float4>(group);
    const sycl::accessor out(result, group);
    group.single_task([=] { out[0] = in.read(float4(0.75F, 1, 1.25F, 0)); });
  });
  EXPECT_THAT(channels(result.get_host_access()[0]), ElementsAre(0.25, 0.5, 0.75, 0.09375));
}

TEST(Image, KernelsAndHostTasksAreOrderedAndLeaveThePaddingAlone) {
  // Two slices of two rows of two texels, with a spare texel after each row and two more after each slice.
  std::vector<std::uint32_t> memory(16, 99);
  int seen = 0;
  {
    sycl::unsampled_image image(memory.data(), image_format::r8g8b8a8_uint, sycl::range(2, 2, 2),
                                sycl::range(12, 32));
    EXPECT_EQ(image.get_pitch(), sycl::range(12, 32));
    EXPECT_EQ(image.byte_size(), 64U);
    EXPECT_EQ(image.size(), 8U);
    sycl::queue queue;
    queue.submit([&](sycl::handler& group) {
      const auto out = image.get_access<sycl::uint4, access_mode::write>(group, sycl::no_init);
      group.parallel_for(sycl::range(3, 3, 3), [=](sycl::id<3> at) {
        out.write(int4(at[0], at[1], at[2], 0), sycl::uint4(at[0] + 2 * at[1] + 4 * at[2], 0, 0, 0));
      });
    });
    queue.submit([&](sycl::handler& group) {
      const auto in =
          image.get_access<const sycl::uint4, access_mode::read, sycl::image_target::host_task>(group);
      group.host_task([in, &seen] { seen = static_cast<int>(in.read(int4(1, 0, 1, 0)).x()); });
    });
  }
  EXPECT_EQ(seen, 5);
  EXPECT_THAT(memory, ElementsAre(0, 1, 99, 2, 3, 99, 99, 99, 4, 5, 99, 6, 7, 99, 99, 99));
}

TEST(Image, TheResultGoesWhereTheApplicationSays) {
  const auto write_to = [](auto data, auto configure) {
    sycl::unsampled_image<2> image(data, image_format::r32b32g32a32_sint, {1, 1});
    configure(image);
    image.template get_host_access<int4>().write(sycl::int2(0, 0), int4(1, 2, 3, 4));
  };
  std::array<int, 4> origin{}, elsewhere{};
  write_to(origin.data(), [](auto& image) { image.set_write_back(false); });
  write_to(origin.data(), [&](auto& image) { image.set_final_data(elsewhere.data()); });
  EXPECT_THAT(origin, testing::Each(0));
  EXPECT_THAT(elsewhere, ElementsAre(1, 2, 3, 4));

  std::vector<int> appended;
  write_to(nullptr, [&](auto& image) { image.set_final_data(std::back_inserter(appended)); });
  EXPECT_THAT(appended, ElementsAre(1, 2, 3, 4));

  const auto shared = std::make_shared<int4>(0), weak = std::make_shared<int4>(0);
  write_to(std::shared_ptr<void>(shared), [](auto&) {});
  write_to(nullptr, [&](auto& image) { image.set_final_data(std::weak_ptr(weak)); });
  EXPECT_EQ(shared->w() + weak->z(), 7);
}

TEST(Image, CopiesShareTheirContentAndProperties) {
  std::mutex mutex;
  sycl::unsampled_image image(image_format::r16g16b16a16_sint, sycl::range(3, 2), sycl::image_allocator(),
                              sycl::property::image::use_mutex(mutex));
  auto copy = image;
  EXPECT_EQ(copy, image);
  EXPECT_EQ(std::hash<decltype(copy)>()(copy), std::hash<decltype(copy)>()(image));
  EXPECT_EQ(copy.get_property<sycl::property::image::use_mutex>().get_mutex_ptr(), &mutex);
  EXPECT_EQ(copy.get_pitch()[0], 24U);
  image.get_host_access<int4>().write(sycl::int2(2, 1), int4(6));
  const sycl::host_unsampled_image_accessor<const int4, 2> in =
      copy.get_host_access<int4, access_mode::read>();
  EXPECT_EQ(in.read(sycl::int2(2, 1)).y(), 6);
}

TEST(Image, ImpossibleShapesAreRefused) {
  const auto refused = [](const char* why) {
    return testing::Throws<sycl::exception>(
        testing::AllOf(testing::Property(&sycl::exception::code, sycl::make_error_code(sycl::errc::invalid)),
                       testing::Property(&sycl::exception::what, testing::HasSubstr(why))));
  };
  constexpr auto format = image_format::r8g8b8a8_unorm;
  using flat = sycl::unsampled_image<2>;
  using deep = sycl::unsampled_image<3>;
  EXPECT_THAT([] { flat(format, {4, 0}); }, refused("4 x 0"));
  EXPECT_THAT([] { flat(format, {4, 4}, sycl::range(15)); }, refused("row pitch of 15"));
  EXPECT_THAT([] { deep(format, {4, 4, 4}, sycl::range(32, 127)); }, refused("slice pitch of 127"));
  EXPECT_THAT([] { deep(format, {1 << 30, 1 << 30, 1 << 30}); }, refused("overflows"));
  EXPECT_THAT([] { flat(static_cast<image_format>(11), {1, 1}); }, refused("format"));
}

}  // namespace
