#include "record.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "child.hpp"
#include "files.hpp"
#include "recorder/journal.hpp"
#include "words.hpp"

namespace sluice::tool {
namespace {

namespace fs = std::filesystem;

template <class... Args>
void say(fmt::format_string<Args...> format, Args&&... args) {
  fmt::print(stderr, "sluice-trace: {}\n", fmt::format(format, std::forward<Args>(args)...));
}

/// When a launcher starts one sluice-trace for each rank, run.json becomes run.rank3.json.
fs::path with_own_rank(fs::path path) {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    const std::string_view rank = std::getenv(name) ? std::getenv(name) : "";
    if (rank.empty() || rank.find_first_not_of("0123456789") != std::string_view::npos) continue;
    return path.replace_extension(fmt::format("rank{}{}", rank, path.extension().string()));
  }
  return path;
}

void load_recorder_into_children() {
  const fs::path recorder = fs::canonical("/proc/self/exe").parent_path().parent_path() / SLUICE_RECORDER;
  if (!fs::exists(recorder)) throw Failure(fmt::format("the installation lacks {}", recorder.string()));
  const char* others = std::getenv("SLUICE_SUBSCRIBERS");
  setenv("SLUICE_SUBSCRIBERS", fmt::format("{},{}", recorder.string(), others ? others : "").c_str(), 1);
}

/// Beside the output, where it can be found if this process is killed too. Nothing, after a warning, if the
/// output could not be written there.
std::optional<fs::path> make_journal_folder(const fs::path& output) {
  std::error_code ignored;
  const bool is_special = fs::is_other(output, ignored);
  std::string folder = (is_special ? fs::temp_directory_path() / "sluice" : fs::absolute(output)).string();
  folder += ".journal-XXXXXX";
  const int error = fs::is_directory(output, ignored) ? EISDIR : mkdtemp(folder.data()) ? 0 : errno;
  if (error == 0) return folder;
  say("warning: cannot write {}: {}; the program runs untraced", output.string(), std::strerror(error));
  return std::nullopt;
}

void write_outputs(const Recording& recording, const fs::path& journals, const Ending& ending) {
  Trace trace;
  load_journals(journals, RunEnded::just_now, trace);
  std::size_t commands = 0;
  for (Process& process : trace.processes) {
    if (process.ending.empty()) process.ending = ending.words;
    commands += process.commands.size();
  }
  if (trace.processes.empty()) say("warning: no process of \"{}\" used Sluice", recording.command.front());
  for (const fs::path& output : recording.outputs) {
    const fs::path path = with_own_rank(output);
    save(trace, path, recording.top);
    say("wrote {} to {}", count_text(commands, "command"), path.string());
  }
}

}  // namespace

int record(const Recording& recording) {
  load_recorder_into_children();
  if (recording.print_calls) setenv(journal::calls_variable, "1", 1);
  std::optional<fs::path> journals;
  if (!recording.outputs.empty()) journals = make_journal_folder(with_own_rank(recording.outputs.front()));
  if (journals) {
    setenv(journal::folder_variable, journals->c_str(), 1);
    setenv(journal::limit_variable, std::to_string(recording.limit_bytes).c_str(), 1);
  }

  const Ending ending = run_child(recording.command);
  if (!ending.started) say("cannot run \"{}\": {}", recording.command.front(), ending.words);
  if (!journals) return ending.status;
  try {
    if (ending.started) write_outputs(recording, *journals, ending);
    std::error_code ignored;
    fs::remove_all(*journals, ignored);
  } catch (const Failure& failure) {
    say("warning: {}. The recording is kept in {}, which \"sluice-trace report\" reads.", failure.what(),
        journals->string());
  }
  return ending.status;
}

}  // namespace sluice::tool
