#include "tools/compiler/targets/ptx/narrow_stores.hpp"

#include <gtest/gtest.h>

namespace sluice::compiler::test {
namespace {

TEST(NarrowStores, AWiderRegisterIsTruncatedFirst) {
  EXPECT_EQ(truncate_before_narrow_stores("\tst.shared.b32 \t[%r1+4], %rd24;\n"),
            "\t{ .reg .b32 low0; cvt.u32.u64 low0, %rd24; st.shared.b32 \t[%r1+4], low0; }\n");
  EXPECT_EQ(truncate_before_narrow_stores("\tst.global.v2.b8 \t[%rd1], {0, %rs2};"),
            "\t{ .reg .b16 low1; cvt.u8.u16 low1, %rs2; st.global.v2.b8 \t[%rd1], {0, low1}; }");
}

TEST(NarrowStores, OtherLinesStayAsTheyAre) {
  constexpr std::string_view ptx =
      "\tst.global.b32 \t[%rd1], %r2;\n\n\tst.b8 \t[%rd1], 7;\n\tld.global.b8 \t%r1, [%rd1];\n";
  EXPECT_EQ(truncate_before_narrow_stores(ptx), ptx);
}

}  // namespace
}  // namespace sluice::compiler::test
