#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "backends/cuda/grid.hpp"
#include "backends/cuda/ptx.hpp"

// The parts of the CUDA backend that need no driver.
namespace sluice::backend::cuda {

TEST(CudaHelpers, AChosenBlockDividesTheRangeAndFitsTheDevice) {
  constexpr Extents max_block{1024, 1024, 64};
  constexpr Extents max_grid{2147483647, 65535, 65535};
  const auto choose = [&](const Extents& global) { return choose_block(global, 1024, max_block, max_grid); };
  EXPECT_EQ(choose({1 << 20, 1, 1}), (Extents{256, 1, 1}));
  EXPECT_EQ(choose({1000000, 1, 1}), (Extents{160, 1, 1}));
  EXPECT_EQ(choose({100003, 1, 1}), (Extents{1, 1, 1}));
  EXPECT_EQ(choose({16, 4096, 1}), (Extents{16, 16, 1}));
  EXPECT_EQ(choose({4096, 1 << 20, 1}), (Extents{8, 32, 1}));

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 2000; ++round) {
    const Extents global{1 + random() % 5000, (1 + random() % 60000) * (1 + random() % 8),
                         1 + random() % 300};
    const std::size_t max_threads = 32 << random() % 6;
    const Extents block = choose_block(global, max_threads, max_block, max_grid);
    ASSERT_LE(block[0] * block[1] * block[2], max_threads);
    for (const int axis : {0, 1, 2}) {
      ASSERT_EQ(global[axis] % block[axis], 0U);
      ASSERT_LE(block[axis], max_block[axis]);
      ASSERT_LE(global[axis] / block[axis], max_grid[axis]);
    }
  }
}

TEST(CudaHelpers, KernelsInPtxGetTheNamesThatTheirSourceGaveThem) {
  const auto is = [](const char* symbol, const char* name) { return testing::FieldsAre(symbol, name); };
  EXPECT_THAT(
      kernels_in_ptx(
          ".entry plain()\n// .entry commented(\n.func helper(\n"
          ".visible .entry _ZN7physics4stepIfEEvPT_(\n.entry\t_Z4callPFviE {\n.entry _ZTSZ4mainE4Name("),
      testing::ElementsAre(is("plain", "plain"), is("_ZN7physics4stepIfEEvPT_", "physics::step<float>"),
                           is("_Z4callPFviE", "call"), is("_ZTSZ4mainE4Name", "_ZTSZ4mainE4Name")));
}

}  // namespace sluice::backend::cuda
