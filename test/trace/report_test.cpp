#include "trace_builder.hpp"

namespace {

class Report : public InScratchFolder {
 protected:
  std::string report_on(const TraceBuilder& trace) const {
    write("run.json", trace.text());
    return in_one_line(succeed("sluice-trace report run.json"));
  }

  std::string refusal_of(const std::string& content) const {
    write("run.json", content);
    const Result result = run("sluice-trace report run.json");
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, testing::StartsWith("sluice-trace: run.json: "));
    return result.err;
  }

  static std::string replaced(std::string text, std::string_view part, std::string_view by) {
    return text.replace(text.find(part), part.size(), by);
  }
};

TEST_F(Report, AddsUpKernelsTransfersAndIdleTime) {
  const std::string report = report_on(TraceBuilder()
                                           .command(1, "kernel", "solve", 0, 10, {{"line", 5}})
                                           .copy(2, true, "read", 6, 12)
                                           .copy(3, true, "read", 12, 14)
                                           .command(4, "kernel", "solve", 70, 100, {{"line", 5}}));
  EXPECT_THAT(report, HasSubstr("4 commands in 100 ms"));
  EXPECT_THAT(report, HasSubstr("40.0 ms 2 20.0 ms 30.0 ms cuda:0 app.cpp:5 solve"));
  EXPECT_THAT(report, HasSubstr("2.00 MiB 2 8.00 ms copy host to cuda:0 grid"));
  EXPECT_THAT(report, HasSubstr("56.0 ms 56% 40.0 ms 8.00 ms 4.00 ms cuda:0 GPU"));
  EXPECT_THAT(report, HasSubstr("No advice"));
}

TEST_F(Report, AdvisesAgainstAWaitAfterEverySmallKernelButNotAfterLongOnes) {
  const auto steps_of = [&](double kernel_time) {
    TraceBuilder trace;
    for (int step = 1; step <= 101; ++step) {
      trace.command(step, "kernel", "step", step + 0.01, step + 0.01 + kernel_time, {{"submitted", step}})
          .wait("event", step, step + 0.005, step + 0.03 + kernel_time);
    }
    return report_on(trace);
  };
  EXPECT_THAT(steps_of(0.02),
              HasSubstr("app.cpp:99: this line waits after each of 100 small kernels that take "
                        "20.0 us on average, which costs 3.00 ms"));
  EXPECT_THAT(steps_of(0.5), HasSubstr("No advice"));
}

TEST_F(Report, TellsUsmThatBouncesFromAStreamOfNewData) {
  const auto copies_from = [&](int input, bool pageable) {
    TraceBuilder trace;
    const auto copy = [&](int id, const char* from, const char* to, int source, int destination) {
      trace.command(id, "copy", "copy", id, id + 0.5,
                    {{"line", 7 + id % 2},
                     {"bytes", 1 << 20},
                     {"from", from},
                     {"to", to},
                     {"source", source},
                     {"destination", destination},
                     {"pageable", pageable}});
    };
    for (int id = 2; id != 8; id += 2) {
      copy(id, "cuda:0", "host", 1000, 2000);
      copy(id + 1, "host", "cuda:0", input, 1000);
    }
    return report_on(trace);
  };
  EXPECT_THAT(
      copies_from(2000, false),
      HasSubstr("app.cpp:7: USM bounces between host and cuda:0: 6 copies (6.00 MiB, 3.00 ms). This line "
                "copies it to the host and app.cpp:8 copies it back"));
  EXPECT_THAT(copies_from(3000, false), HasSubstr("No advice"));
  EXPECT_THAT(copies_from(3000, true),
              HasSubstr("app.cpp:8: the host's side of 3 copies (3.00 MiB, 1.50 ms) is pageable"));
}

TEST_F(Report, TheCriticalPathIsTheLongestChainNotTheLongestOrLatestCommand) {
  EXPECT_THAT(
      report_on(TraceBuilder()
                    .command(1, "kernel", "first", 0, 10)
                    .command(2, "kernel", "left", 10, 40)
                    .command(3, "kernel", "right", 45, 50)
                    .command(4, "kernel", "last", 50, 60)
                    .command(5, "kernel", "alone", 55, 100)
                    .edge(1, 2)
                    .edge(1, 3)
                    .edge(2, 4)
                    .edge(3, 4)),
      HasSubstr("Critical path: 50.0 ms in 3 commands, 50% of the run time share count device where command "
                "10.0 ms 20% 1 cuda:0 app.cpp:1 first 30.0 ms 60% 1 cuda:0 app.cpp:2 left "
                "10.0 ms 20% 1 cuda:0 app.cpp:4 last No advice"));
}

TEST_F(Report, TheCriticalPathGoesThroughTheHostsWaits) {
  EXPECT_THAT(report_on(TraceBuilder()
                            .command(1, "kernel", "a", 0, 10)
                            .wait("event", 1, 1, 11)
                            .command(2, "kernel", "b", 12, 22, {{"submitted", 12}})
                            .command(3, "kernel", "beside", 12, 17, {{"submitted", 12}})
                            .wait("queue", 0, 13, 23)
                            .command(4, "kernel", "c", 24, 34, {{"submitted", 24}})),
              HasSubstr("Critical path: 30.0 ms in 3 commands"));
}

TEST_F(Report, AdvisesNoInitAtTheAccessorsOwnLine) {
  Json writer = TraceBuilder::accessing("write", 42);
  writer["line"] = 1;
  EXPECT_THAT(
      report_on(
          TraceBuilder().copy(1, true, "write", 0, 3).command(2, "kernel", "k", 3, 4, writer).edge(1, 2)),
      ContainsRegex(
          "app.cpp:42: this accessor only writes grid.* no_init spares 1 transfer .1.00 MiB, 3.00 ms"));
}

TEST_F(Report, AdvisesReadOnlyUnlessTheBufferWasSurelyWritten) {
  const auto there_and_back = [&](const char* second_access) {
    return report_on(TraceBuilder()
                         .copy(1, true, "read", 0, 1)
                         .command(2, "kernel", "k", 1, 2, TraceBuilder::accessing("read_write", 42))
                         .command(3, "kernel", "k", 2, 3, TraceBuilder::accessing(second_access, 43))
                         .copy(4, false, "read", 3, 5));
  };
  EXPECT_THAT(there_and_back("read"),
              HasSubstr("app.cpp:42: this accessor to grid is read_write. If it only reads, "
                        "read_only spares 1 transfer (1.00 MiB, 2.00 ms)"));
  EXPECT_THAT(there_and_back("write"), HasSubstr("No advice"));
}

TEST_F(Report, CallsThreeRoundTripsBouncingButNotTwo) {
  TraceBuilder trace;
  for (int trip = 0; trip < 3; ++trip) {
    EXPECT_THAT(report_on(trace), Not(HasSubstr("bounces")));
    trace.copy(2 * trip + 1, false, "read", trip, trip + 0.5)
        .copy(2 * trip + 2, true, "read", trip + 0.5, trip + 1);
  }
  EXPECT_THAT(report_on(trace), HasSubstr("grid bounces between host and cuda:0"));
}

TEST_F(Report, BlamesAHostAccessorOnlyForTheTimeThatTheDeviceWasIdle) {
  const auto stall = [&](double busy_until) {
    return report_on(TraceBuilder()
                         .command(1, "kernel", "other", 0, busy_until)
                         .host_accessor(2, "read", 10, 50)
                         .command(3, "kernel", "needs grid", 50, 60)
                         .edge(2, 3));
  };
  EXPECT_THAT(stall(20),
              HasSubstr("app.cpp:2: this host accessor on grid stalled cuda:0 for 30.0 ms (1 time)"));
  EXPECT_THAT(stall(50), HasSubstr("No advice"));
  EXPECT_THAT(report_on(TraceBuilder()
                            .host_accessor(1, "no_init", 0, 50)
                            .command(2, "kernel", "first of all", 51, 60, {{"submitted", 51}})
                            .edge(1, 2)),
              HasSubstr("No advice"));
}

TEST_F(Report, CallsAReleaseUnfinishedOnlyIfItHoldsSomethingUp) {
  auto trace = TraceBuilder().command(1, "release", "release grid", 0, 900, {{"state", "running"}});
  EXPECT_THAT(report_on(trace), Not(HasSubstr("Unfinished")));
  trace.command(2, "kernel", "next", 0, 0, {{"state", "waiting"}}).edge(1, 2);
  EXPECT_THAT(report_on(trace), HasSubstr("with 1 command behind it"));
}

TEST_F(Report, FollowsAnUnfinishedWaitToItsCause) {
  EXPECT_THAT(
      report_on(TraceBuilder()
                    .command(1, "host_task", "host_task", 0, 900, {{"state", "running"}, {"device", "host"}})
                    .command(2, "kernel", "next", 0, 0, {{"state", "waiting"}})
                    .edge(1, 2)
                    .wait("event", 2, 100, 900, false)),
      HasSubstr(
          "app.cpp:99: thread 1 had waited 800 ms for #2 next (app.cpp:2), behind #1 host_task (app.cpp:1). "
          "- app.cpp:1: #1 host_task had run for 900 ms on host, with 1 command behind it."));
}

TEST_F(Report, IsTheSameAfterTheTraceWasConvertedOrSavedAnotherWay) {
  succeed("sluice-trace -o run.json -- trace-subject named x && sluice-trace report run.json -o again.json");
  write("other.json", "\xEF\xBB\xBF" + Json::parse(read("run.json")).dump(2) + "\r\n");
  const std::string report = succeed("sluice-trace report run.json");
  EXPECT_EQ(succeed("sluice-trace report again.json"), report);
  EXPECT_EQ(succeed("sluice-trace report other.json"), report);
}

TEST_F(Report, NamesWhatIsWrongWithAFile) {
  const std::string good = TraceBuilder().command(1, "kernel", "k", 0, 1).text();
  for (std::size_t size = 1; size < good.size(); size += 37) {
    EXPECT_THAT(refusal_of(good.substr(0, size)), HasSubstr("truncated")) << size;
  }
  EXPECT_THAT(refusal_of(""), HasSubstr("empty"));
  EXPECT_THAT(refusal_of("digraph {}"), HasSubstr("not valid JSON"));
  EXPECT_THAT(refusal_of(R"({"a": 1})"), HasSubstr("not a trace"));
  EXPECT_THAT(refusal_of(R"({"traceEvents": [{"ph": "X"}]})"), HasSubstr("not written by sluice-trace"));
  EXPECT_THAT(refusal_of(R"([{"ph": "X"}])"), HasSubstr("not written by sluice-trace"));
  EXPECT_THAT(refusal_of(replaced(good, R"("version": 1)", R"("version": 2)")),
              HasSubstr("format version 2"));
  EXPECT_THAT(refusal_of(replaced(good, "\"kernel\"", "\"colonel\"")), HasSubstr("event 1: \"colonel\""));
  EXPECT_THAT(refusal_of(replaced(good, "1000.0", "-5")), HasSubstr("-5 is not a time"));
  EXPECT_THAT(run("sluice-trace report absent.json").err, HasSubstr("absent.json: No such file"));
  EXPECT_THAT(run("sluice-trace report .").err, HasSubstr("not a journal"));
}

TEST_F(Report, EndsOnATraceWhoseEdgesFormACircle) {
  const Json stuck{{"state", "waiting"}};
  EXPECT_THAT(report_on(TraceBuilder()
                            .command(1, "kernel", "a", 0, 0, stuck)
                            .command(2, "kernel", "b", 0, 0, stuck)
                            .edge(1, 2)
                            .edge(2, 1)
                            .edge(1, 77)
                            .wait("event", 2, 0, 1, false)),
              HasSubstr("for #2 b (app.cpp:2), behind #1 a (app.cpp:1)."));
}

}  // namespace
