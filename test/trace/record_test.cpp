#include <csignal>

#include "support.hpp"

namespace {

class Recording : public InScratchFolder {
 protected:
  std::size_t count(const char* kind, const std::string& name = "run.json") const {
    return events(name, "X", kind).size();
  }
};

TEST_F(Recording, HasOneEventForEachCommandAndAnArrowForEachEdge) {
  succeed("sluice-trace -o run.json -- trace-subject chain 1500");
  EXPECT_THAT(files(), ElementsAre("run.json"));
  EXPECT_EQ(Json::parse(read("run.json")).at("otherData").at("version"), 1);

  const std::vector<Json> kernels = events("run.json", "X", "kernel");
  ASSERT_EQ(kernels.size(), 1500);
  std::set<std::pair<int, int>> arrows;
  for (const Json& start : events("run.json", "s"))
    arrows.emplace(start["args"]["from"], start["args"]["to"]);
  for (std::size_t index = 1; index < kernels.size(); ++index) {
    const Json &before = kernels[index - 1], &kernel = kernels[index];
    ASSERT_TRUE(arrows.contains({before["args"]["id"], kernel["args"]["id"]})) << kernel;
    ASSERT_GE(kernel["ts"].get<double>() + 1e-4, before["ts"].get<double>() + before["dur"].get<double>());
    ASSERT_EQ(kernel["args"]["state"], "complete");
  }
  EXPECT_EQ(events("run.json", "f").size(), events("run.json", "s").size());
}

TEST_F(Recording, OfAFillAndThreeHostAccessorsHasOneMapThreeEmptyNodesAndNoCopy) {
  REQUIRE_OPENCL();
  EXPECT_EQ(succeed("sluice-trace -o run.json -- trace-subject fill-then-three-host-accessors"), "777");
  if (count("linked alloca") == 0) GTEST_SKIP() << "the OpenCL device is discrete";
  EXPECT_EQ(count("fill"), 1);
  EXPECT_EQ(count("map"), 1);
  EXPECT_EQ(count("empty"), 3);
  EXPECT_EQ(count("copy"), 0);
}

TEST_F(Recording, MissesNothingOfShortLivedThreadsOrStaticObjects) {
  succeed("sluice-trace -o run.json -- trace-subject threads");
  EXPECT_EQ(count("kernel"), 2000);
  succeed("sluice-trace -o run.json -- trace-subject static-object");
  EXPECT_EQ(count("kernel"), 3);
}

TEST_F(Recording, AndDumpsShowEachReplayOfAGraph) {
  succeed("SYCL_PRINT_EXECUTION_GRAPH=at_exit sluice-trace -o run.json -- trace-subject replay");
  const std::vector<Json> kernels = events("run.json", "X", "kernel");
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[1]["name"], "replay of 3 commands");
  EXPECT_EQ(occurrences(read("graph_0at_exit.dot"), "replay of 3 commands"), 2);
}

TEST_F(Recording, PassesOnTheExitStatus) {
  EXPECT_EQ(run("sluice-trace -o run.json -- sh -c 'trace-subject chain 1; exit 42'").status, 42);
  EXPECT_EQ(count("kernel"), 1);
  const Result absent = run("sluice-trace -o run.json -- no-such-program");
  EXPECT_EQ(absent.status, 127);
  EXPECT_THAT(absent.err, HasSubstr("no-such-program"));
  EXPECT_EQ(count("kernel"), 1) << "the earlier trace stays";
  EXPECT_EQ(succeed("sluice-trace -o run.json -- echo report -o --calls 'a b' ''"),
            "report -o --calls a b \n");
  EXPECT_THAT(succeed("sluice-trace report run.json"), HasSubstr("no process used Sluice"));
}

TEST_F(Recording, SurvivesACrashAKillAndAnInterruptionAndNamesWhatHeldTheWork) {
  for (const int signal : {SIGABRT, SIGKILL, -SIGTERM}) {
    EXPECT_EQ(
        run("ulimit -c 0; sluice-trace -o run.json -- trace-subject die " + std::to_string(signal)).status,
        128 + std::abs(signal));
    const std::vector<Json> kernels = events("run.json", "X", "kernel");
    ASSERT_EQ(kernels.size(), 4);
    EXPECT_EQ(kernels[2]["args"]["state"], "complete");
    EXPECT_EQ(kernels[3]["args"]["state"], "waiting");
    EXPECT_THAT(
        in_one_line(succeed("sluice-trace report run.json")),
        ContainsRegex("ended by signal.*subject.cpp:[0-9]+: #[0-9]+ host accessor on cells had been held by "
                      "thread .*, with 1 command behind it"));
  }
}

TEST_F(Recording, LeavesAReadableJournalIfTheToolItselfIsKilled) {
  run("sluice-trace -o run.json -- trace-subject die -9");
  succeed("sluice-trace report run.json.journal-* -o rescued.json");
  EXPECT_EQ(count("kernel", "rescued.json"), 4);

  EXPECT_THAT(succeed("truncate -s 70000 run.json.journal-*/* && sluice-trace report run.json.journal-*"),
              HasSubstr("part of the journal is missing"));
}

TEST_F(Recording, CanBeReadWhileTheProgramHangs) {
  const std::string report = succeed(
      "sluice-trace -o run.json -- diagnosis-hang & "
      "until sluice-trace report run.json.journal-* > .live && grep -q 'had waited [1-9].*add_up' .live; "
      "do :; done; "
      "kill $!; wait; cat .live");
  EXPECT_THAT(in_one_line(report),
              ContainsRegex("The run is still going.*hang.cpp:28: thread [0-9]+ had waited [1-9]"));
}

TEST_F(Recording, GivesAKernelTheLineThatHandedItToAWrapper) {
  const std::string expected = succeed("sluice-trace -o run.json -- trace-subject wrapped");
  std::string lines;
  for (const Json& kernel : events("run.json", "X", "kernel")) lines += kernel["args"]["line"].dump() + " ";
  EXPECT_EQ(lines, expected);
}

TEST_F(Recording, StopsAtItsLimitAndSaysSo) {
  const Result result = run("sluice-trace --limit 512K -o run.json -- trace-subject chain 10000");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(occurrences(result.err, "--limit"), 1);
  EXPECT_THAT(count("kernel"), testing::AllOf(testing::Gt(0), testing::Lt(10000)));
  EXPECT_THAT(succeed("sluice-trace report run.json"), HasSubstr("The trace stops before the run did"));
}

TEST_F(Recording, IntoAnUnwritableFolderGetsOneWarningAndTheProgramRunsOn) {
  const Result result = run("sluice-trace -o absent/run.json -- sh -c 'trace-subject chain 1 && echo ran'");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out, "ran\n");
  EXPECT_THAT(result.err, ContainsRegex("^[^\n]*cannot write absent/run.json[^\n]*\n$"));
}

TEST_F(Recording, KeepsNamesAsTextAndTheUsersSubscribers) {
  EXPECT_THAT(
      succeed(R"(SLUICE_SUBSCRIBERS="$LIB/libprinting-subscriber.so" SYCL_PRINT_EXECUTION_GRAPH=at_exit )"
              R"(sluice-trace -o run.json -- trace-subject named "$AWKWARD")"),
      HasSubstr("named " + awkward_name));
  EXPECT_EQ(events("run.json", "X", "empty").at(0)["name"], "host accessor on " + awkward_name);
  EXPECT_THAT(read("graph_0at_exit.dot"), HasSubstr("increment"));

  succeed("sluice-trace -o run.json -- trace-subject named 'latin \xe9\x1b[2J'");
  EXPECT_EQ(events("run.json", "X", "empty").at(0)["name"], "host accessor on latin \uFFFD\x1b[2J");
  EXPECT_THAT(succeed("sluice-trace report run.json"), Not(HasSubstr("\x1b")));
}

TEST_F(Recording, GivesEachRankItsOwnTraceAndReportsOnThemTogether) {
  succeed(
      "for rank in 1 0; do OMPI_COMM_WORLD_RANK=$rank sluice-trace -o run.json -- trace-subject chain "
      "1$rank; done");
  EXPECT_THAT(files(), ElementsAre("run.rank0.json", "run.rank1.json"));
  succeed(
      "sluice-trace -o all.json -- sh -c 'PMI_RANK=1 trace-subject chain 11 & PMI_RANK=0 trace-subject chain "
      "10; wait'");
  for (const std::string traces : {"run.rank1.json run.rank0.json", "all.json"}) {
    EXPECT_THAT(
        in_one_line(succeed("sluice-trace report " + traces)),
        ContainsRegex("^2 processes .*trace-subject rank 0 .*trace-subject rank 1 .*s 21 [0-9.]+ .s"));
  }
}

TEST_F(Recording, OfCallsPrintsArgumentsAndResults) {
  REQUIRE_OPENCL();
  const Result result = run("SLUICE_OPENCL_DISCRETE=1 sluice-trace --calls -- trace-subject transfers");
  EXPECT_THAT(result.err, ContainsRegex(R"(opencl:0 allocate\(device=opencl:0, bytes=64\))"));
  EXPECT_THAT(result.err, ContainsRegex("opencl:0 allocate -> 0x[0-9a-f]+\n"));
  EXPECT_THAT(result.err,
              ContainsRegex(R"(fill\([^)]*to=memory 0x[0-9a-f]+\+0, bytes=32, pattern=<09 00 00 00>\))"));
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(Recording, ShowsABuildOnARowOfItsOwnAlsoAfterItIsReadAgain) {
  REQUIRE_OPENCL();
  succeed(
      "sluice-trace -o run.json -- trace-subject from-source && sluice-trace report run.json -o again.json");
  const std::vector<Json> builds = events("again.json", "b", "build");
  ASSERT_EQ(builds.size(), 1);
  EXPECT_GT(builds[0]["args"]["lasted"].get<double>(), 0);
  EXPECT_THAT(read("again.json"), HasSubstr("opencl:0 builds"));
}

TEST_F(Recording, OfADeadRunBlamesNoDeviceCommandWhoseSuccessorWasSeenToEnd) {
  REQUIRE_OPENCL();
  run("SYCL_PRINT_EXECUTION_GRAPH=at_exit sluice-trace -o run.json -- trace-subject die-after-device-work");
  EXPECT_EQ(count("fill"), 1);
  for (const Json& command : events("run.json", "X")) {
    EXPECT_EQ(command["args"]["state"], command["cat"] == "empty" ? "running" : "complete") << command;
  }
  EXPECT_THAT(read("graph_0on_demand.dot"), testing::AllOf(HasSubstr("fill"), Not(HasSubstr("running"))));
}

TEST_F(Recording, OfTheSlowExampleNamesItsPlantedFaults) {
  REQUIRE_OPENCL();
  succeed("SLUICE_OPENCL_DISCRETE=1 sluice-trace -o run.json -- diagnosis-slow");
  const std::string report = in_one_line(succeed("sluice-trace report run.json"));
  EXPECT_THAT(report,
              ContainsRegex(
                  "slow.cpp:38: this accessor only writes scratch[^-]*no_init spares 1 transfer .8.00 MiB"));
  EXPECT_THAT(report, HasSubstr("slow.cpp:46: signal bounces between host and opencl:0: 14 transfers"));
  EXPECT_THAT(report,
              HasSubstr("slow.cpp:46: this accessor to signal is read_write. If it only reads, read_only "
                        "spares 7 transfers (56.0 MiB"));
  EXPECT_THAT(report,
              ContainsRegex(
                  "Critical path.*% 8 opencl:0 slow.cpp:[0-9]+ smooth .*% 8 opencl:0 slow.cpp:[0-9]+ blend"));
}

}  // namespace
