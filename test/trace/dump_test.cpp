#include "support.hpp"

namespace {

using Dumps = InScratchFolder;

TEST_F(Dumps, AreNamedAsDpcppNamesThem) {
  succeed("SYCL_PRINT_EXECUTION_GRAPH=always trace-subject chain 1");
  EXPECT_THAT(files(), ElementsAre("graph_0before_addCG.dot", "graph_1after_addCG.dot",
                                   "graph_2before_addCopyBack.dot", "graph_3after_addCopyBack.dot"));
  EXPECT_THAT(read("graph_0before_addCG.dot"), Not(HasSubstr("kernel")));
  EXPECT_THAT(read("graph_1after_addCG.dot"),
              ContainsRegex(R"(kernel\\n.*increment\\ntbb:0\\nsubject.cpp:[0-9]+)"));
}

TEST_F(Dumps, TakeAListInAnyCaseGoToTheirFolderAndCarryTheRank) {
  const Result result =
      run("SYCL_PRINT_EXECUTION_GRAPH=' AFTER_addHostAcc, sometimes,,at_exit' SLUICE_DUMP_DIR='new/a b' "
          "PMI_RANK=3 "
          "trace-subject named x");
  EXPECT_THAT(files("new/a b"),
              ElementsAre("graph_0after_addHostAccessor.rank3.dot", "graph_1at_exit.rank3.dot"));
  EXPECT_THAT(result.err, HasSubstr(R"(ignoring "sometimes")"));
  EXPECT_EQ(occurrences(result.err, "\n"), 1);
}

TEST_F(Dumps, AnUnwritableFolderGetsOneWarningAndTheProgramRunsOn) {
  write("file", "");
  const Result result =
      run("SYCL_PRINT_EXECUTION_GRAPH=always SLUICE_DUMP_DIR=file/dumps trace-subject chain 5");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("file/dumps"));
  EXPECT_EQ(occurrences(result.err, "\n"), 1);
}

TEST_F(Dumps, KeepFinishedCommandsUpToTheBound) {
  succeed("SYCL_PRINT_EXECUTION_GRAPH=at_exit SLUICE_DUMP_COMMANDS=10 trace-subject chain 100");
  const std::string dump = read("graph_0at_exit.dot");
  EXPECT_EQ(occurrences(dump, "\\ncomplete"), 10);
  EXPECT_THAT(dump, ContainsRegex("9[0-9] earlier finished commands are left out"));
}

TEST_F(Dumps, OnDemandShowWhatIsBlockedAndWhyWithOrWithoutHistory) {
  for (const std::string moments : {"", "at_exit"}) {
    EXPECT_EQ(succeed("SYCL_PRINT_EXECUTION_GRAPH=" + moments + " trace-subject three-causes now.dot"),
              "now.dot\n");
    const std::string dump = read("now.dot");
    EXPECT_THAT(
        dump, ContainsRegex(R"(host accessor, read_write\\ncells\\n[^"]*blocked while the accessor lives)"));
    EXPECT_EQ(occurrences(dump, "\\nblocked\""), 3) << dump;
    EXPECT_THAT(dump, ContainsRegex(R"(label=" cells (\[0, 4\) )?read_write ")"));
    EXPECT_THAT(dump, HasSubstr("\" event \""));
    EXPECT_THAT(dump, HasSubstr("\" queue order \""));
  }
  EXPECT_EQ(succeed("trace-subject three-causes"), "graph_0on_demand.dot\n");
  EXPECT_EQ(succeed("trace-subject three-causes absent/now.dot"), "\n");
}

TEST_F(Dumps, ABlockedWaitDrawsTheChainThatExplainsIt) {
  const Result result = run("SYCL_THROW_ON_BLOCK=1 SYCL_PRINT_EXECUTION_GRAPH=at_exit diagnosis-hang");
  EXPECT_THAT(result.err, HasSubstr("graph_0blocked_wait.dot"));
  const std::string dump = read("graph_0blocked_wait.dot");
  EXPECT_THAT(dump, ContainsRegex("host accessor.*grid.*hang.cpp:13"));
  EXPECT_THAT(dump, ContainsRegex("add_up.*blocked"));
  EXPECT_THAT(dump, Not(HasSubstr("alloca")));
}

TEST_F(Dumps, ShowLinksAndTheActiveAllocation) {
  REQUIRE_OPENCL();
  succeed("SYCL_PRINT_EXECUTION_GRAPH=after_addCG trace-subject fill-then-three-host-accessors");
  const std::string dump = read("graph_0after_addCG.dot");
  if (dump.find("linked alloca") == std::string::npos) GTEST_SKIP() << "the OpenCL device is discrete";
  EXPECT_THAT(dump, ContainsRegex(R"(linked alloca[^"]*opencl:0, 4096 bytes[^"]*active, 4096 bytes valid)"));
  EXPECT_EQ(occurrences(dump, "active"), 1);
  EXPECT_EQ(occurrences(dump, "\" linked \""), 1);
}

TEST_F(Dumps, RenderWithNamesAsText) {
  REQUIRE_PROGRAM("dot");
  succeed(R"(SYCL_PRINT_EXECUTION_GRAPH=at_exit trace-subject named "$AWKWARD")");
  const Result result = run("dot -Tjson graph_0at_exit.dot");
  EXPECT_THAT(result.err, IsEmpty());
  const Json drawn = Json::parse(result.out).flatten();
  EXPECT_NE(std::find(drawn.begin(), drawn.end(), awkward_name), drawn.end());
}

}  // namespace
