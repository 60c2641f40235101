#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "files.hpp"
#include "record.hpp"
#include "report.hpp"

namespace sluice::tool {
namespace {

constexpr const char* examples = R"(
Examples:
  sluice-trace -o run.json -- ./app 1000     record; Perfetto opens run.json
  sluice-trace -o run.html -- ./app 1000     record, as one page for a browser
  sluice-trace --calls -- ./app              print the backend's calls
  sluice-trace report run.json               where the time went, and advice
  sluice-trace report run.rank*.json -o run.html)";

void report_on(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs,
               std::size_t top) {
  Trace trace;
  for (const std::string& input : inputs) load(input, trace);
  if (outputs.empty()) fmt::print("{}", report(trace, top));
  for (const std::string& output : outputs) save(trace, output, top);
}

int run(int argc, char** argv) {
  Recording recording{.command = {}, .outputs = {}, .limit_bytes = std::uint64_t{1} << 30, .top = 15};
  std::vector<std::string> inputs, outputs;

  CLI::App app("Records what Sluice's scheduler does in a program, and shows where the time went.",
               "sluice-trace");
  app.footer(examples);
  app.set_version_flag("--version", SLUICE_VERSION);
  app.add_option("-o,--output", outputs,
                 "A trace (.json) or a page (.html) to write; sluice-trace.json by default")
      ->allow_extra_args(false)
      ->type_name("FILE");
  app.add_flag("--calls", recording.print_calls,
               "Print backend calls, with arguments and results, on stderr");
  app.add_option("--limit", recording.limit_bytes,
                 "Stop recording a process at this much journal; 1G by default")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
  app.add_option("command", recording.command, "The program and its arguments, after --");
  app.positionals_at_end();

  CLI::App& report = *app.add_subcommand("report", "Print the report on traces, or with -o convert them");
  report.add_option("traces", inputs, "Traces, such as one for each rank, or the folder of a journal")
      ->required();
  report.add_option("-o,--output", outputs, "Write a page (.html) or one merged trace (.json) instead")
      ->allow_extra_args(false)
      ->type_name("FILE");
  report.add_option("--top", recording.top, "How many rows each table shows")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->capture_default_str();
  report.positionals_at_end(false);
  report.footer("");
  CLI11_PARSE(app, argc, argv);

  if (report) {
    report_on(inputs, outputs, recording.top);
    return 0;
  }
  if (recording.command.empty())
    throw Failure("name a program after --, or use \"report\"; --help has examples");
  if (outputs.empty() && !recording.print_calls) outputs.emplace_back("sluice-trace.json");
  recording.outputs.assign(outputs.begin(), outputs.end());
  return record(recording);
}

}  // namespace
}  // namespace sluice::tool

int main(int argc, char** argv) {
  try {
    return sluice::tool::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "sluice-trace: {}\n", error.what());
    return 1;
  }
}
