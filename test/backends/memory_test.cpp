#include <cstring>

#include "test/backends/contract.hpp"

namespace sluice::backend::test {

TEST_F(Contract, TheDeviceDescribesItself) {
  EXPECT_THAT(device->platform().devices(), testing::Contains(device));
  EXPECT_THAT(device->platform().plugin().platforms(), testing::Contains(&device->platform()));
  EXPECT_NE(device->platform().info().name, "");
  EXPECT_NE(info().name, "");
  EXPECT_EQ(info().name.find('\0'), std::string::npos);
  EXPECT_GE(info().compute_units, 1U);
  EXPECT_GE(info().max_work_group_size, 64U);
  EXPECT_THAT(info().sub_group_sizes,
              testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each(testing::Gt(0U))));
  EXPECT_GE(info().global_memory_bytes, info().max_allocation_bytes);
  EXPECT_GE(info().local_memory_bytes, 16384U);
  EXPECT_TRUE(std::has_single_bit(info().base_alignment_bytes));
  EXPECT_LE(context->free_memory(*device).value_or(0), info().global_memory_bytes);
}

TEST_F(Contract, CopiesBetweenAnyTwoPlacesMoveOnlyTheirOwnBytes) {
  constexpr std::size_t size = 1000;
  const std::vector<Address> targets = every_place(size);
  unsigned seed = 0;
  for (const Address& from : every_place(size)) {
    for (const Address& to : targets) {
      const Bytes source = noise(size, ++seed);
      Bytes expected = noise(size, ++seed);
      write(from, source);
      write(to, expected);
      stream->copy({.from = from + 3, .to = to + 10, .row_bytes = 101});
      std::memcpy(&expected[10], &source[3], 101);
      stream->copy(
          {.from = from + 205, .to = to + 333, .row_bytes = 7, .rows = 5, .from_pitch = 50, .to_pitch = 21});
      for (std::size_t row = 0; row < 5; ++row)
        std::memcpy(&expected[333 + row * 21], &source[205 + row * 50], 7);
      ASSERT_EQ(read(to, size), expected) << "pair " << seed / 2;
    }
  }
}

TEST_F(Contract, RowsCopyWithinOneAllocationAndUpToItsLastByte) {
  for (const Address& place : every_place(100)) {
    Bytes expected = noise(100, 1);
    write(place, expected);
    stream->copy(
        {.from = place, .to = place + 66, .row_bytes = 4, .rows = 3, .from_pitch = 8, .to_pitch = 15});
    for (std::size_t row = 0; row < 3; ++row) std::memcpy(&expected[66 + row * 15], &expected[row * 8], 4);
    EXPECT_EQ(read(place, 100), expected);

    Bytes rows(12);
    stream->copy({.from = place + 66,
                  .to = HostAddress{rows.data()},
                  .row_bytes = 4,
                  .rows = 3,
                  .from_pitch = 15,
                  .to_pitch = 4});
    finish();
    EXPECT_TRUE(std::equal(rows.begin() + 8, rows.end(), expected.begin() + 96));
  }
}

TEST_F(Contract, LargePageableMemoryMakesTheRoundTrip) {
  const Bytes content = noise((std::size_t{21} << 20) + 5, 1);
  const MemoryAddress buffer{&allocate(content.size() + 1), 1};
  write(buffer, content);
  EXPECT_TRUE(read(buffer, content.size()) == content);
}

TEST_F(Contract, FillsTakeAnyPatternAtAnyOffset) {
  struct Case {
    std::size_t pattern_bytes, offset, count;
  };
  constexpr Case cases[] = {{1, 3, 50},   {2, 2, 9},       {2, 1, 9},      {4, 4, 100},   {4, 6, 1},
                            {8, 8, 33},   {3, 0, 11},      {12, 4, 7},     {128, 128, 3}, {256, 0, 2},
                            {1000, 7, 3}, {8, 16, 300001}, {24, 8, 100003}};
  constexpr std::size_t margin = 16;
  const Bytes background = noise(std::size_t{3} << 20, 0);
  for (const Address& place : every_place(background.size())) {
    for (const auto& [pattern_bytes, offset, count] : cases) {
      Bytes expected(offset + pattern_bytes * count + margin);
      std::memcpy(expected.data(), background.data(), expected.size());
      write(place, expected);
      Bytes pattern = noise(pattern_bytes, 1);
      for (std::size_t at = offset; at + margin < expected.size(); at += pattern_bytes)
        std::memcpy(&expected[at], pattern.data(), pattern_bytes);
      stream->fill({place + offset, pattern_bytes * count, pattern});
      std::ranges::fill(pattern, std::byte{0});
      ASSERT_TRUE(read(place, expected.size()) == expected)
          << count << " patterns of " << pattern_bytes << " bytes at " << offset << " in place "
          << place.index();
    }
  }
}

TEST_F(Contract, UsmIsAlignedAndTheHostReachesWhatItShould) {
  for (const UsmKind kind : usm_kinds()) {
    for (const std::size_t alignment : {1, 64, 4096, 1 << 20}) {
      const UsmAddress usm = allocate_usm(kind, 24, alignment);
      EXPECT_EQ(usm.pointer, align_up(usm.pointer, alignment));
      const Bytes content = noise(24, alignment);
      write(usm, content);
      if (kind == UsmKind::shared) stream->prefetch(usm.pointer, 24);
      EXPECT_EQ(read(usm, 24), content);
      if (kind == UsmKind::device) continue;
      EXPECT_EQ(Bytes(usm.pointer, usm.pointer + 24), content);
    }
  }
}

TEST_F(Contract, AnImpossibleAllocationIsRefusedWithItsSize) {
  for (const std::size_t bytes : {std::size_t{1} << 60, SIZE_MAX}) {
    EXPECT_THAT([&] { context->allocate(*device, bytes); },
                fails_with(Fault::out_of_memory, std::to_string(bytes)));
    for (const UsmKind kind : usm_kinds())
      EXPECT_THAT([&] { allocate_usm(kind, bytes, 4096); }, fails_with(Fault::out_of_memory));
  }
  const MemoryAddress buffer{&allocate(8), 0};
  write(buffer, noise(8, 1));
  EXPECT_EQ(read(buffer, 8), noise(8, 1));
}

TEST_F(Contract, LinkedMemoryChangesSidesByRangeOrIsRefused) {
  constexpr std::size_t size = 512;
  Bytes storage(size + 8192);
  if (!info().shares_host_memory) {
    EXPECT_THAT([&] { context->link(*device, storage.data(), size); }, fails_with(Fault::unsupported));
    return;
  }
  for (const std::size_t misalignment : {0, 4, 4}) {
    std::byte* host = align_up(storage.data(), 4096) + misalignment;
    const auto linked = context->link(*device, host, size);
    if (info().type == DeviceType::cpu && linked->address() == host) {
      EXPECT_FALSE(context->link_may_block(*device, host, size));
    }
    Bytes expected = noise(size, 1);
    std::ranges::copy(expected, host);
    stream->unmap(*linked, {0, size});
    EXPECT_EQ(read(MemoryAddress{linked.get(), 0}, size), expected);

    expected = noise(size, 2);
    write(MemoryAddress{linked.get(), 0}, expected);
    stream->map(*linked, {0, 100});
    stream->map(*linked, {100, 300});
    finish();
    EXPECT_EQ(Bytes(host, host + 300), Bytes(expected.begin(), expected.begin() + 300));

    // Each side writes its own part, and then one unmap spans both maps in part.
    expected[60] = host[60] = ~expected[60];
    expected[250] = host[250] = ~expected[250];
    expected[400] = ~expected[400];
    write(MemoryAddress{linked.get(), 400}, Bytes{expected[400]});
    stream->unmap(*linked, {50, 200});
    EXPECT_EQ(read(MemoryAddress{linked.get(), 60}, 1)[0], expected[60]);
    stream->map(*linked, {50, 200});
    stream->map(*linked, {300, size});
    finish();
    EXPECT_EQ(Bytes(host, host + size), expected);
  }
}

TEST_F(DeviceContract, ImagesKeepTheirTexelsAndLeaveThePaddingAlone) {
  const ImageLayout layouts[] = {{1, {9, 1, 1}, ChannelOrder::rgba, ChannelType::float32, 16, 144, 144},
                                 {2, {5, 3, 1}, ChannelOrder::rgba, ChannelType::unorm8, 4, 32, 96},
                                 {3, {3, 2, 4}, ChannelOrder::rgba, ChannelType::uint16, 8, 40, 120}};
  for (const ImageLayout& layout : layouts) {
    const auto image = context->allocate_image(*device, layout);
    const Bytes texels = noise(layout.slice_pitch * layout.extent[2], 1);
    Bytes actual = noise(texels.size(), 2);
    Bytes expected = actual;
    for (std::size_t row = 0; row < layout.extent[1] * layout.extent[2]; ++row) {
      const std::size_t at =
          row / layout.extent[1] * layout.slice_pitch + row % layout.extent[1] * layout.row_pitch;
      std::memcpy(&expected[at], &texels[at], layout.extent[0] * layout.texel_bytes);
    }
    stream->write_image(*image, texels.data());
    stream->read_image(*image, actual.data());
    finish();
    EXPECT_EQ(actual, expected) << layout.dimensions << " dimensions";
  }
}

}  // namespace sluice::backend::test
