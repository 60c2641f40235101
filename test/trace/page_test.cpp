#include <unistd.h>

#include "trace_builder.hpp"

namespace {

class Page : public InScratchFolder {
 protected:
  /// Opens run.html in Chromium, and evaluates there a JavaScript object that uses page_probe.js.
  Json observe(const std::string& observations) const {
    write("probed.html",
          read("run.html") + "<script>" + read(SLUICE_PAGE_PROBE) + "report(" + observations + ")</script>");
    const std::string out = succeed(
        std::string(
            "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
            "--disable-component-update --disable-sync --user-data-dir=.profile --window-size=1400,900 ") +
        (geteuid() == 0 ? "--no-sandbox " : "") + R"(--dump-dom "file://$SCRATCH/probed.html")");
    const std::size_t first = out.find("[[{"), last = out.rfind("}]]");
    if (first == std::string::npos) throw std::runtime_error("the page's script or the probe failed");
    Json seen = Json::parse(out.substr(first + 2, last - first - 1));
    EXPECT_EQ(seen["errors"], Json::array());
    EXPECT_EQ(seen["requests"], 0);
    return seen;
  }
};

TEST_F(Page, SelectsZoomsSearchesMarksTheCriticalPathAndKeepsNamesAsText) {
  REQUIRE_PROGRAM("chromium");
  write("run.json", TraceBuilder()
                        .command(1, "kernel", "first", 0, 20)
                        .command(2, "kernel", awkward_name, 20, 80)
                        .command(3, "kernel", "beside", 30, 40)
                        .command(4, "kernel", "last", 80, 100)
                        .edge(1, 2)
                        .edge(1, 3)
                        .edge(2, 4)
                        .edge(3, 4)
                        .text());
  succeed("sluice-trace report run.json -o run.html");
  Json seen = observe(R"({
    opened: part("selected").textContent,
    elements: document.querySelectorAll("img, script").length,
    report: part("report").textContent,
    marks: [isMarkedCritical(0.1, 0), isMarkedCritical(0.35, 1)],
    clicked: click(0.35, 1),
    graph: graphTitles(),
    followed: (part("graph").querySelector(".node").dispatchEvent(new Event("click")), graphTitles().length),
    path: [press("c"), press("c"), press("c")],
    found: [type("ŻÓŁW"), type("app.cpp kernel"), type("nothing"), type("#3"), press("Enter", part("search"))],
    zoomed: [wheel(0.9, -300), click(0.7, 0), (press("0"), part("shown").value)],
  })");
  EXPECT_EQ(seen["opened"], awkward_name);
  EXPECT_EQ(seen["elements"], 3);
  EXPECT_THAT(seen["report"].get<std::string>(), HasSubstr(awkward_name));
  EXPECT_EQ(seen["marks"], Json({true, false}));
  EXPECT_EQ(seen["clicked"], "beside");
  EXPECT_EQ(seen["graph"], Json({"first", "last", "beside"}));
  EXPECT_EQ(seen["followed"], 3);
  EXPECT_EQ(seen["path"], Json({awkward_name, "last", "first"}));
  EXPECT_EQ(seen["found"], Json({"1 match", "4 matches", "0 matches", "1 match", "beside"}));
  EXPECT_EQ(seen["zoomed"], Json({"36.8 ms", "last", "100 ms"}));
}

TEST_F(Page, DrawsAHundredThousandCommandsWithWorkBoundedByItsPixels) {
  REQUIRE_PROGRAM("chromium");
  succeed("sluice-trace -o run.html -- trace-subject chain 100000");
  Json seen = observe(R"({
    rectangles: rectanglesOf(() => press("0")),
    found: [type("increment"), type("#99999"), press("Enter", part("search"))],
    graph: graphTitles().length,
    elements: document.querySelectorAll("*").length,
  })");
  EXPECT_THAT(seen["rectangles"].get<int>(), testing::AllOf(testing::Gt(10), testing::Lt(10000)));
  EXPECT_EQ(seen["found"][0], "100000 matches");
  EXPECT_THAT(seen["found"][2].get<std::string>(), HasSubstr("increment"));
  EXPECT_EQ(seen["graph"], 3);
  EXPECT_LT(seen["elements"], 200);
}

}  // namespace
