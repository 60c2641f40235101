#include <thread>

#include "test/backends/contract.hpp"

namespace sluice::backend::test {

TEST_F(DeviceContract, AProgramNamesAndDescribesItsKernels) {
  EXPECT_THAT(program().kernel_names(), testing::IsSupersetOf({"add", "apply", "churn"}));
  EXPECT_EQ(program().kernel("absent"), nullptr);
  const KernelInfo add = kernel("add").info(*device);
  EXPECT_EQ(add.name, "add");
  EXPECT_EQ(add.argument_count.value_or(2), 2U);
  EXPECT_GE(add.max_work_group_size, 64U);

  const Bytes binary = program().binary(*device);
  if (binary.empty()) return;
  EXPECT_NE(context->build({Language::native_binary, binary, {}, {}}, context->devices())->kernel("add"),
            nullptr);
}

TEST_F(DeviceContract, ContentThatIsNoProgramFailsToBuild) {
  const std::string junk = "these forty bytes are not a program, no.";
  for (const Language language : {Language::opencl_c, Language::spirv, Language::cuda_cpp, Language::ptx}) {
    EXPECT_THAT(
        [&] { context->build({language, std::as_bytes(std::span(junk)), {}, {}}, context->devices()); },
        fails_with(takes(language) ? Fault::build : Fault::unsupported));
  }
}

TEST_F(DeviceContract, KernelsTakeStructsPointersAndNothing) {
  const struct {
    std::int8_t scale;
    std::int64_t offset;
  } line{-3, std::int64_t{1} << 40};
  for (const UsmKind kind : usm_kinds()) {
    const UsmAddress values = allocate_usm(kind, 4 * sizeof(std::int64_t));
    launch("apply", line_of(3), {PointerArgument{values.pointer + 8}, by_value(line)});
    EXPECT_THAT(read<std::int64_t>(values + 8, 3),
                testing::ElementsAre(line.offset, line.offset - 3, line.offset - 6));
  }
  const MemoryArgument answer = counting(1);
  for (const auto& [pointer, is_null] : {std::pair<Argument, int>{PointerArgument{nullptr}, 1},
                                         {counting(1), 0},
                                         {MemoryArgument{nullptr, {}}, 1}}) {
    launch("is_null", line_of(1), {answer, pointer});
    EXPECT_EQ(read_ints(answer)[0], is_null);
  }
}

TEST_F(DeviceContract, ThreadsLaunchOneKernelOnPartsOfOneBuffer) {
  constexpr int parts = 4;
  constexpr int rounds = 20;
  const std::size_t part_bytes = std::max<std::size_t>(info().base_alignment_bytes, 256);
  const std::size_t part_items = part_bytes / sizeof(int);
  const MemoryArgument whole = counting(parts * part_items);
  Kernel& add = kernel("add");
  std::vector<std::jthread> threads;
  threads.reserve(parts);
  for (int part = 0; part < parts; ++part) {
    threads.emplace_back([&, part] {
      const auto own_stream = context->create_stream(*device, StreamTiming::off);
      const int amount = part + 1;
      const Argument arguments[] = {MemoryArgument{whole.memory, {part * part_bytes, amount * part_bytes}},
                                    by_value(amount)};
      for (int round = 0; round < rounds; ++round)
        own_stream->launch({&add, line_of(part_items), arguments, {}});
      own_stream->mark()->wait();
    });
  }
  threads.clear();
  std::vector<int> expected = count_from(0, parts * part_items);
  for (std::size_t item = 0; item < expected.size(); ++item)
    expected[item] += rounds * static_cast<int>(item / part_items + 1);
  EXPECT_EQ(read_ints(whole), expected);
}

TEST_F(DeviceContract, EveryItemOfAnAwkwardGridRunsOnce) {
  const Grid grids[] = {line_of(100003), {2, {1, 70000, 1}}, {3, {7, 5, 3}}, {3, {8, 6, 4}, {4, 3, 2}}};
  for (const Grid& grid : grids) {
    const std::size_t items = grid.global[0] * grid.global[1] * grid.global[2];
    const MemoryArgument visits = counting(items + 1);
    launch("count_visits", grid, {visits});
    std::vector<int> expected = count_from(1, items + 1);
    --expected.back();
    EXPECT_TRUE(read_ints(visits) == expected) << items << " items";
  }
}

TEST_F(DeviceContract, WorkGroupsShareTheirLocalArguments) {
  const MemoryArgument values = counting(6);
  launch("mirror_groups", line_of(6, 3), {values, LocalArgument{3}, LocalArgument{12}});
  EXPECT_THAT(read_ints(values), testing::ElementsAre(-2, -1, 0, -5, -4, -3));
  launch("mirror_groups", line_of(6, 3),
         {values, LocalArgument{info().local_memory_bytes / 2}, LocalArgument{12}});
  EXPECT_EQ(read_ints(values), count_from(0, 6));
}

TEST_F(DeviceContract, ABadLaunchIsRefusedAndTheStreamWorksOn) {
  const MemoryArgument values = counting(6);
  const std::size_t too_wide = info().max_work_group_size * 2;
  EXPECT_THAT([&] { launch("add", line_of(6, 4), {values, by_value(1)}); },
              fails_with(Fault::bad_work_group, "add"));
  EXPECT_THAT([&] { launch("add", line_of(too_wide, too_wide), {values, by_value(1)}); },
              fails_with(Fault::bad_work_group));
  EXPECT_THAT([&] { launch("add", line_of(6), {values, by_value(1), by_value(1)}); },
              fails_with(Fault::bad_argument, "add"));
  EXPECT_THAT([&] { launch("add", line_of(6), {values}); }, fails_with(Fault::bad_argument, "add"));
  EXPECT_THAT(
      [&] {
        launch("mirror_groups", line_of(6, 3),
               {values, LocalArgument{3}, LocalArgument{info().local_memory_bytes}});
      },
      testing::Throws<Error>());
  launch("add", line_of(6), {values, by_value(1)});
  EXPECT_EQ(read_ints(values), count_from(1, 6));
}

TEST_F(DeviceContract, KernelsFollowAddressesThatAreNotArguments) {
  for (const UsmKind kind : usm_kinds()) {
    const UsmAddress usm = allocate_usm(kind, 8 * sizeof(int));
    write(usm, count_from(0, 8));
    launch("add_at_address", line_of(8), {by_value(usm.pointer), by_value(2)});
    EXPECT_EQ(read<int>(usm, 8), count_from(2, 8));
  }
  // Only a device that C++ kernels run on owes an address for its buffers.
  if (!takes(Language::spirv) && !takes(Language::ptx) && !info().shares_host_memory) return;
  const auto add_both_ways = [&](Memory* memory) {
    const std::byte* address = memory->address();
    const int amount = 3;
    const Argument arguments[] = {by_value(address), by_value(amount)};
    stream->launch({&kernel("add_at_address"), line_of(8), arguments, {&memory, 1}});
    launch("add", line_of(8), {MemoryArgument{memory, {0, 8 * sizeof(int)}}, by_value(1)});
  };
  const MemoryArgument values = counting(8);
  add_both_ways(values.memory);
  EXPECT_EQ(read_ints(values), count_from(4, 8));

  if (!info().shares_host_memory) return;
  std::vector<int> host = count_from(-1, 9);
  const ByteRange all{0, 8 * sizeof(int)};
  const auto linked = context->link(*device, bytes_of(host) + sizeof(int), all.size());
  stream->unmap(*linked, all);
  add_both_ways(linked.get());
  stream->map(*linked, all);
  finish();
  EXPECT_THAT(host, testing::ElementsAre(-1, 4, 5, 6, 7, 8, 9, 10, 11));
}

TEST_F(DeviceContract, KernelsSampleAndWriteImagesOrSayThatTheyCannot) {
  const ImageLayout layout{2, {3, 1, 1}, ChannelOrder::rgba, ChannelType::unorm8, 4, 12, 12};
  const auto from = context->allocate_image(*device, layout);
  const auto to = context->allocate_image(*device, layout);
  if (!info().images.in_kernels) {
    EXPECT_THAT([&] { launch("add", line_of(1), {MemoryArgument{from.get(), {}}, by_value(1)}); },
                fails_with(Fault::unsupported));
    return;
  }
  std::vector<std::uint32_t> texels{0x01020304, 0x11121314, 0x21222324};
  stream->write_image(*from, bytes_of(texels));
  launch("shift_left", {2, {3, 1, 1}},
         {MemoryArgument{from.get(), {}}, Sampler{.addressing = Sampler::Addressing::clamp_to_edge},
          MemoryArgument{to.get(), {}}});
  stream->read_image(*to, bytes_of(texels));
  finish();
  EXPECT_THAT(texels, testing::ElementsAre(0x11121314, 0x21222324, 0x21222324));
}

TEST_F(SourceContract, SourceSeesItsOptionsAndHeaders) {
  const auto built =
      build("#include \"terms.h\"\nKERNEL void sum(GLOBAL int* out) { *out = FROM_HEADER + FROM_OPTION; }",
            {"-DFROM_OPTION=2"}, {{"terms.h", "#define FROM_HEADER 40\n"}});
  const auto sum = built->kernel("sum");
  const MemoryArgument out = counting(1);
  const Argument arguments[] = {out};
  stream->launch({sum.get(), line_of(1), arguments, {}});
  EXPECT_EQ(read_ints(out)[0], 42);
}

TEST_F(SourceContract, SourceWithoutKernelsGivesAProgramWithoutKernels) {
  for (const char* text : {"// Nothing yet.\n", ""}) {
    const auto built = build(text);
    EXPECT_TRUE(built->kernel_names().empty());
    EXPECT_EQ(built->kernel("absent"), nullptr);
  }
}

TEST_F(SourceContract, AFailedBuildCarriesTheCompilersLog) {
  const char* text = "KERNEL void broken(GLOBAL int* out) { *out = no_such_name; }";
  EXPECT_THAT([&] { build(text); }, fails_with(Fault::build, "no_such_name"));
  EXPECT_THAT([&] { build(text, {}, {{"unused.h", "\n"}}); }, fails_with(Fault::build, "no_such_name"));
}

}  // namespace sluice::backend::test
