#include <cstdint>
#include <numeric>

#include "fixture.hpp"

namespace {

TEST_F(Kernels, BarriersOrderLocalMemory) {
  constexpr std::size_t side = 64, tile = 16;
  std::vector<int> values(side * side);
  std::iota(values.begin(), values.end(), 0);
  const int* in = upload(values);
  int* out = filled<int>(side * side);
  queue().submit([&](sycl::handler& h) {
    const sycl::local_accessor<char> padding(3, h);
    const sycl::local_accessor<int, 2> block({tile, tile}, h);
    h.parallel_for(sycl::nd_range<2>({side, side}, {tile, tile}), [=](sycl::nd_item<2> item) {
      const std::size_t y = item.get_local_id(0), x = item.get_local_id(1);
      if (item.get_group().leader()) padding[2] = 1;
      int value = in[item.get_global_linear_id()];
      for (int round = 0; round < 3; ++round) {
        block[y][x] = value;
        sycl::group_barrier(item.get_group());
        value = block[x][y] + padding[2];
        item.barrier(sycl::access::fence_space::local_space);
      }
      out[(item.get_group(1) * tile + y) * side + item.get_group(0) * tile + x] = value;
    });
  });
  EXPECT_EQ(mismatches(out, side * side, [](std::size_t i) { return i % side * side + i / side + 3; }), 0);
}

TEST_F(Kernels, NullDiffersFromEveryPointerIntoLocalMemory) {
  const int* sizes = upload(std::vector<int>{4, 100, 4});
  int* offsets = filled<int>(3);
  int** kept = filled<int*>(3);
  queue().submit([&](sycl::handler& h) {
    const sycl::local_accessor<int> scratch(8, h);
    h.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1>) {
      int* next = &scratch[0];
      for (int i = 0; i < 3; ++i) {
        int* const taken = sizes[i] <= &scratch[0] + 8 - next ? next : nullptr;
        if (taken != nullptr) next += sizes[i];
        offsets[i] = taken != nullptr ? static_cast<int>(taken - &scratch[0]) : -1;
        kept[i] = taken;
      }
    });
  });
  EXPECT_EQ(mismatches(offsets, 3, [](std::size_t i) { return std::array{0, -1, 4}[i]; }), 0);
  EXPECT_EQ(fetch(kept + 1), nullptr);
}

template <typename Group>
void check_collectives(Group g, Report* report) {
  const auto id = static_cast<int>(g.get_local_linear_id());
  const auto size = static_cast<int>(g.get_local_linear_range());
  KERNEL_CHECK(report, sycl::group_broadcast(g, id + 5) == 5);
  KERNEL_CHECK(report,
               sycl::group_broadcast(g, std::int64_t{id} << 40, size - 1) == std::int64_t{size - 1} << 40);
  KERNEL_CHECK(report, sycl::reduce_over_group(g, id, 7, sycl::plus<>()) == 7 + size * (size - 1) / 2);
  KERNEL_CHECK(report, sycl::reduce_over_group(g, static_cast<float>(id), sycl::maximum<>()) ==
                           static_cast<float>(size - 1));
  KERNEL_CHECK(report, sycl::exclusive_scan_over_group(g, id, sycl::plus<>()) == id * (id - 1) / 2);
  KERNEL_CHECK(report, sycl::inclusive_scan_over_group(g, 2, sycl::plus<>(), 1) == 2 * id + 3);
  KERNEL_CHECK(report, sycl::any_of_group(g, id == size - 1));
  KERNEL_CHECK(report, !sycl::all_of_group(g, id, [](int x) { return x != 0; }));
}

TEST_F(Kernels, WorkGroupsCombineTheirValues) {
  for (const sycl::range<2> size : {sycl::range<2>(1, 1), sycl::range<2>(3, 50)}) {
    Report* report = filled<Report>(1);
    queue().parallel_for(sycl::nd_range<2>(size * 2, size),
                         [=](sycl::nd_item<2> item) { check_collectives(item.get_group(), report); });
    EXPECT_TRUE(passed(fetch(report))) << size.size();
  }
}

TEST_F(Kernels, WorkGroupsThatRunAtOnceKeepTheirValuesApart) {
  constexpr int size = 32;
  Report* report = filled<Report>(1);
  queue().parallel_for(sycl::nd_range<1>(std::size_t{2048} * size, size), [=](sycl::nd_item<1> item) {
    const auto group = static_cast<int>(item.get_group_linear_id());
    KERNEL_CHECK(report, sycl::group_broadcast(item.get_group(), group) == group);
    KERNEL_CHECK(report, sycl::reduce_over_group(item.get_group(), group, sycl::plus<>()) == size * group);
  });
  EXPECT_TRUE(passed(fetch(report)));
}

TEST_F(Kernels, SubGroupsCombineAndShuffleTheirValues) {
  Report* report = filled<Report>(1);
  auto* largest = filled<std::size_t>(1);
  queue().parallel_for(sycl::nd_range<1>(96, 48), [=](sycl::nd_item<1> item) {
    const sycl::sub_group g = item.get_sub_group();
    const std::uint32_t id = g.get_local_linear_id(), size = g.get_local_linear_range();
    if (item.get_global_id(0) == 0) *largest = g.get_max_local_range()[0];
    check_collectives(g, report);
    const std::uint32_t left = sycl::shift_group_left(g, id), right = sycl::shift_group_right(g, id, 2);
    const std::uint32_t partner = sycl::permute_group_by_xor(g, id, 1);
    KERNEL_CHECK(report, (id + 1 >= size || left == id + 1) && (id < 2 || right == id - 2));
    KERNEL_CHECK(report, (id ^ 1) >= size || partner == (id ^ 1));
    KERNEL_CHECK(report, sycl::select_from_group(g, id, size - 1 - id) == size - 1 - id);
  });
  EXPECT_TRUE(passed(fetch(report)));
  if (queue().get_backend() == sycl::backend::ext_oneapi_cuda) {
    EXPECT_EQ(fetch(largest), 32);
  }
}

TEST_F(Kernels, JointAlgorithmsCoverSequencesOfAnyLength) {
  for (const int length : {0, 5, 100}) {
    Report* report = filled<Report>(1);
    int* twos = filled<int>(101, 2);
    int* sums = filled<int>(101, -1);
    queue().parallel_for(sycl::nd_range<1>(24, 24), [=](sycl::nd_item<1> item) {
      const sycl::group<1> g = item.get_group();
      KERNEL_CHECK(report, sycl::joint_reduce(g, twos, twos + length, 1, sycl::plus<>()) == 1 + 2 * length);
      KERNEL_CHECK(report, sycl::joint_exclusive_scan(g, twos, twos + length, sums, 10, sycl::plus<>()) ==
                               sums + length);
      sycl::joint_inclusive_scan(g, twos, twos + length, twos, sycl::plus<>());
      KERNEL_CHECK(report, sycl::joint_any_of(g, twos, twos + length, [](int x) { return x == 200; }) ==
                               (length == 100));
    });
    EXPECT_TRUE(passed(fetch(report)));
    EXPECT_EQ(mismatches(sums, 101, [&](int i) { return i < length ? 10 + 2 * i : -1; }), 0) << length;
    EXPECT_EQ(mismatches(twos, 101, [&](int i) { return i < length ? 2 * i + 2 : 2; }), 0) << length;
  }
}

TEST_F(Kernels, AsynchronousCopiesStrideThroughGlobalMemory) {
  std::vector<int> values(60);
  std::iota(values.begin(), values.end(), 0);
  int* data = upload(values);
  int* out = filled<int>(20);
  queue().submit([&](sycl::handler& h) {
    const sycl::local_accessor<int> local(20, h);
    h.parallel_for(sycl::nd_range<1>(8, 8), [=](sycl::nd_item<1> item) {
      const auto staging = local.get_multi_ptr<sycl::access::decorated::yes>();
      item.async_work_group_copy(staging, sycl::decorated_global_ptr<int>(data), 20, 3).wait();
      item.wait_for(
          item.get_group().async_work_group_copy(sycl::decorated_global_ptr<int>(out), staging, 20));
    });
  });
  EXPECT_EQ(mismatches(out, 20, [](std::size_t i) { return 3 * i; }), 0);
}

TEST_F(Kernels, HierarchicalKernelsShareGroupScopeAndKeepPrivateMemory) {
  auto* out = filled<std::size_t>(6 * 32);
  queue().submit([&](sycl::handler& h) {
    h.parallel_for_work_group(sycl::range<2>(2, 3), sycl::range<2>(4, 8), [=](sycl::group<2> g) {
      std::size_t shared[32];
      sycl::private_memory<std::size_t, 2> own(g);
      g.parallel_for_work_item([&](sycl::h_item<2> item) {
        own(item) = 0;
        shared[item.get_local().get_linear_id()] = item.get_local().get_linear_id();
      });
      g.parallel_for_work_item(sycl::range<2>(12, 8), [&](sycl::h_item<2> item) { own(item) += 100; });
      g.parallel_for_work_item([&](sycl::h_item<2> item) {
        const std::size_t id = item.get_local().get_linear_id();
        out[g.get_group_linear_id() * 32 + id] = own(item) + shared[31 - id];
      });
    });
  });
  EXPECT_EQ(mismatches(out, std::size_t{6} * 32, [](std::size_t i) { return 331 - i % 32; }), 0);
}

TEST_F(Kernels, AWorkGroupsScopeTakesEffectOnceAndSeesWhatItsWorkItemsWrote) {
  constexpr int groups = 3, items = 40;
  int* tickets = filled<int>(1);
  int* out = filled<int>(std::size_t{groups} * (items + 1));
  queue().submit([&](sycl::handler& h) {
    h.parallel_for_work_group(sycl::range<1>(groups), sycl::range<1>(items), [=](sycl::group<1> g) {
      const int ticket =
          sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(*tickets)++;
      int* own = out + std::ptrdiff_t{ticket} * (items + 1);
      int chosen = 0;
      for (int round = 1; round <= 3; ++round) {
        g.parallel_for_work_item([&](sycl::h_item<1> item) {
          if (static_cast<int>(item.get_local_id(0)) == 11 * round) chosen += round;
        });
        own[items] += chosen;
        const int seen = own[items];
        g.parallel_for_work_item([&](sycl::h_item<1> item) { own[item.get_local_id(0)] += seen + chosen; });
      }
    });
  });
  EXPECT_EQ(fetch(tickets), groups);
  EXPECT_EQ(mismatches(out, std::size_t{groups} * (items + 1),
                       [](std::size_t i) { return i % (items + 1) == items ? 10 : 25; }),
            0);
}

TEST_F(Kernels, AHierarchicalKernelCoversALogicalRangeOfAnyShape) {
  for (const sycl::range<3> logical : {sycl::range<3>(3, 5, 17), sycl::range<3>(1, 0, 2)}) {
    int* visits = filled<int>(2 * logical.size() + 1);
    queue().submit([&](sycl::handler& h) {
      h.parallel_for_work_group(sycl::range<3>(1, 2, 1), [=](sycl::group<3> g) {
        int* own = visits + g.get_group_linear_id() * logical.size();
        g.parallel_for_work_item(
            logical, [&](sycl::h_item<3> item) { ++own[item.get_logical_local().get_linear_id()]; });
      });
    });
    EXPECT_EQ(
        mismatches(visits, 2 * logical.size() + 1, [&](std::size_t i) { return i < 2 * logical.size(); }), 0);
  }
}

TEST_F(Kernels, AHierarchicalLaunchThatNamesNoSizeHasGroupsOfOne) {
  int* data = filled<int>(300);
  queue().submit([&](sycl::handler& cgh) {
    cgh.parallel_for_work_group(sycl::range(2), [=](sycl::group<1> group) {
      group.parallel_for_work_item([&](sycl::h_item<1> item) { data[item.get_global_id(0)] += 1; });
      group.parallel_for_work_item(sycl::range(1), [&](sycl::h_item<1> item) {
        data[item.get_global_id(0)] += 10 * static_cast<int>(group.get_local_range(0));
      });
    });
  });
  EXPECT_EQ(mismatches(data, 300, [](std::size_t i) { return i < 2 ? 11 : 0; }), 0);
}

TEST_F(Kernels, AWorkGroupsVariablesMayExceedLocalMemory) {
  constexpr std::size_t count = 20'000;
  int* out = filled<int>(8);
  queue().submit([&](sycl::handler& h) {
    h.parallel_for_work_group(sycl::range<1>(1), sycl::range<1>(8), [=](sycl::group<1> g) {
      int table[count];
      g.parallel_for_work_item(sycl::range<1>(count), [&](sycl::h_item<1> item) {
        table[item.get_local_id(0)] = static_cast<int>(item.get_local_id(0));
      });
      g.parallel_for_work_item([&](sycl::h_item<1> item) {
        out[item.get_local_id(0)] = table[count - 1 - 999 * item.get_local_id(0)];
      });
    });
  });
  EXPECT_EQ(mismatches(out, 8, [](std::size_t i) { return count - 1 - 999 * i; }), 0);
}

TEST_F(Kernels, WorkGroupsMayBeManyAlongTheSlowestDimension) {
  for (const std::size_t rows : {3, 66'000}) {
    auto* ids = filled<std::size_t>(rows * 2);
    queue().parallel_for(sycl::nd_range<2>({rows, 2}, {1, 1}), [=](sycl::nd_item<2> item) {
      ids[item.get_global_linear_id()] = item.get_group(0) * 10 + item.get_group(1);
    });
    EXPECT_EQ(mismatches(ids, rows * 2, [](std::size_t i) { return i / 2 * 10 + i % 2; }), 0) << rows;
  }
}

}  // namespace
