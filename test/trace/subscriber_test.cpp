#include <cstring>

#include "support.hpp"

namespace {

class Subscribers : public InScratchFolder {
 protected:
  static inline const std::string printing = R"(SLUICE_SUBSCRIBERS="$LIB/libprinting-subscriber.so" )";
  static inline const std::string version = " " SLUICE_MAJOR_MINOR " " SLUICE_VERSION "\n";

  /// The second word of each line that starts with `first` and holds `part`.
  static std::vector<std::string> ids(const std::string& text, const std::string& first,
                                      const std::string& part) {
    std::vector<std::string> found;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with(first) || line.find(part) == std::string::npos) continue;
      std::istringstream(line.substr(first.size())) >> found.emplace_back();
    }
    return found;
  }

  static void expect_one_after_the_other(const std::string& text, const std::vector<std::string>& kernels) {
    ASSERT_EQ(kernels.size(), 2);
    EXPECT_THAT(text,
                ContainsRegex("edge " + kernels[0] + " " + kernels[1] + "\n.*begin " + kernels[1] + "\n"));
    EXPECT_THAT(text, ContainsRegex("begin " + kernels[0] + "\n.*end " + kernels[0] + "\n.*begin " +
                                    kernels[1] + "\n.*end " + kernels[1] + "\n"));
  }

  /// The name's ending and the content of each file that the example wrote.
  std::vector<std::pair<std::string, std::vector<int>>> recorded_transfers(
      const std::string& environment) const {
    const Result result =
        run(environment + R"( SLUICE_SUBSCRIBERS="$LIB/librecord-transfers.so" trace-subject transfers)");
    EXPECT_THAT(result.err, IsEmpty());
    std::vector<std::pair<std::string, std::vector<int>>> transfers;
    for (const std::string& name : files()) {
      const std::string bytes = read(name);
      std::vector<int> content(bytes.size() / sizeof(int));
      std::memcpy(content.data(), bytes.data(), bytes.size());
      transfers.emplace_back(name.substr(name.find("opencl")), content);
    }
    return transfers;
  }
};

TEST_F(Subscribers, HearTheVersionTheGraphAndTheMemoryObjects) {
  const std::string heard = succeed(printing + "trace-subject chain 2");
  for (const std::string stream : {"graph", "memory", "calls", "debug"}) {
    EXPECT_THAT(heard, HasSubstr("stream " + (stream + version)));
  }
  expect_one_after_the_other(heard, ids(heard, "kernel", "subject.cpp"));
  EXPECT_THAT(heard, ContainsRegex("memory of 4 bytes\n.*named cells\n.*memory destroyed\n.*exit\n$"));
  EXPECT_THAT(succeed(printing + "trace-subject named x"), ContainsRegex("wait at [^\n]*subject.cpp"));
}

TEST_F(Subscribers, HearNothingAfterTheirExit) {
  EXPECT_THAT(succeed(printing + "trace-subject static-object"), testing::EndsWith("exit\n"));
}

TEST_F(Subscribers, ThatCannotBeUsedGetOneWarningEachAndTheRestRunOn) {
  const Result result = run(
      R"(SLUICE_SUBSCRIBERS="absent.so, libm.so.6:$LIB/libprinting-subscriber.so" trace-subject chain 1)");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err,
              ContainsRegex("^[^\n]*absent.so[^\n]*does not load[^\n]*\n[^\n]*exports no [^\n]*\n$"));
  EXPECT_THAT(result.out, HasSubstr("increment"));

  const Result newer = run("CLAIM_VERSION=1 " + printing + "trace-subject chain 1");
  EXPECT_THAT(newer.err, HasSubstr("built for version 99"));
  EXPECT_THAT(newer.out, Not(HasSubstr("increment")));
}

TEST_F(Subscribers, UseThePluginWithoutHearingTheirOwnCalls) {
  REQUIRE_OPENCL();
  const std::string heard = succeed("SLUICE_OPENCL_DISCRETE=1 " + printing + "trace-subject transfers");
  EXPECT_EQ(occurrences(heard, "call copy with 0 arguments"), 4);
  EXPECT_EQ(occurrences(heard, "debug copy on opencl, opencl:0; wait: done"), 4);
  EXPECT_THAT(heard,
              HasSubstr("debug create_context on opencl, no device; wait: this call is not on a stream"));
}

TEST_F(Subscribers, TheExampleRecordsTheContentOfEveryCopy) {
  REQUIRE_OPENCL();
  using testing::Pair;
  EXPECT_THAT(recorded_transfers("SLUICE_OPENCL_DISCRETE=1"),
              ElementsAre(Pair("opencl-copy-to-device-usm.bin", testing::IsSupersetOf({100, 107, 115})),
                          Pair("opencl-copy-to-buffer.bin", ElementsAre(8, 9, 10, 11, 12, 13, 14, 15)),
                          Pair("opencl-copy-to-device-usm.bin", ElementsAre(8, 9, 10, 11, 12, 13, 14, 15)),
                          Pair("opencl-copy-to-host.bin", std::vector<int>(8, 9))));
}

TEST_F(Subscribers, TheExampleRecordsWhatAMapMakesVisible) {
  REQUIRE_OPENCL();
  EXPECT_THAT(recorded_transfers(""),
              testing::Contains(testing::Pair(testing::EndsWith("-to-host.bin"), std::vector<int>(8, 9))));
}

TEST_F(Subscribers, OfXptiHearTheGraphAndTheCallsThroughTheRealDispatcher) {
  if (!fs::exists(SLUICE_XPTI_DISPATCHER)) GTEST_SKIP() << "XPTI was not found: set XPTI_ROOT";
  const std::string xpti = "XPTI_TRACE_ENABLE=1 XPTI_FRAMEWORK_DISPATCHER='" SLUICE_XPTI_DISPATCHER
                           R"(' XPTI_SUBSCRIBERS="$LIB/libxpti-subscriber.so" )";
  const std::string heard = succeed(xpti + "trace-subject chain 2");
  EXPECT_THAT(heard, HasSubstr("stream sycl" + version + "graph\n"));
  EXPECT_THAT(heard, ContainsRegex("command_group_node [^\n]*increment at [^\n]*subject.cpp"));
  expect_one_after_the_other(heard, ids(heard, "node", "increment"));
  EXPECT_THAT(heard, HasSubstr("finish sycl\n"));
  EXPECT_THAT(succeed(xpti + "trace-subject named x"),
              ContainsRegex("event.wait begins\n.*event.wait ends\n"));
  REQUIRE_OPENCL();
  EXPECT_THAT(succeed(xpti + "trace-subject transfers"), HasSubstr("call fill\n"));
}

TEST_F(Subscribers, XptiWithoutADispatcherGetsOneWarning) {
  const Result result = run("XPTI_TRACE_ENABLE=1 XPTI_FRAMEWORK_DISPATCHER=absent.so trace-subject chain 1");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, ContainsRegex("^[^\n]*ignoring XPTI_TRACE_ENABLE[^\n]*\n$"));
}

}  // namespace
