#include "core/trace/dumper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <fstream>

#include "core/trace/dot.hpp"
#include "core/trace/list.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"

namespace sluice::trace {
namespace {

namespace fs = std::filesystem;

// By graph::SubmissionKind. These are DPC++'s names for the files; its variable says addHostAcc for short.
constexpr std::array<std::string_view, 3> before{"before_addCG", "before_addCopyBack",
                                                 "before_addHostAccessor"};
constexpr std::array<std::string_view, 3> after{"after_addCG", "after_addCopyBack", "after_addHostAccessor"};
constexpr std::string_view exit_moment = "at_exit";

bool names(std::string_view word, std::string_view moment) {
  const auto same = [&](std::string_view name) {
    return std::ranges::equal(
        word, name, [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
  };
  return same(moment) || (moment.ends_with("Accessor") && same(moment.substr(0, moment.rfind("essor"))));
}

std::string with_rank(std::string_view format) {
  const std::optional<int> rank = mpi_rank();
  return rank ? fmt::format(fmt::runtime(format), *rank) : "";
}

fs::path next_numbered_file(std::string_view moment) {
  static std::atomic<std::size_t> dumps{0};
  const fs::path folder = environment_text("SLUICE_DUMP_DIR").value_or("");
  std::error_code reported_by_the_write;
  fs::create_directories(folder, reported_by_the_write);
  return folder / fmt::format("graph_{}{}{}.dot", dumps++, moment, with_rank(".rank{}"));
}

}  // namespace

DumpMoments parse_dump_moments(const std::string& list) {
  DumpMoments moments;
  for (const std::string& word : split_list(list, ",")) {
    bool known = names(word, exit_moment);
    if (known) moments.insert(exit_moment);
    for (const auto& group : {before, after}) {
      for (const std::string_view moment : group) {
        if (!names(word, moment) && !names(word, "always")) continue;
        moments.insert(moment);
        known = true;
      }
    }
    if (!known) {
      log::warning(
          "ignoring \"{}\" in SYCL_PRINT_EXECUTION_GRAPH: expected always, at_exit, or before_ or after_ "
          "with "
          "addCG, addCopyBack or addHostAcc",
          word);
    }
  }
  return moments;
}

std::size_t dump_bound() {
  static const std::size_t bound = environment_size("SLUICE_DUMP_COMMANDS").value_or(200);
  return bound;
}

fs::path write_dump(const Picture& picture, std::string_view moment, fs::path path) {
  const bool numbered = path.empty();
  if (numbered) path = next_numbered_file(moment);
  const std::string text = to_dot(picture, std::string(moment) + with_rank(", rank {}"));
  std::ofstream file(path);
  file << text;
  file.close();
  if (file) return path;

  const std::string cause = std::generic_category().message(errno);
  static std::atomic<bool> warned_of_folder{false};
  if (!numbered || !warned_of_folder.exchange(true)) {
    log::warning("cannot write the graph dump \"{}\": {}{}", path.string(), cause,
                 numbered ? "; set SLUICE_DUMP_DIR to a folder that can be written" : "");
  }
  return {};
}

void Dumper::before_submission(graph::SubmissionKind submission) {
  dump_if_wanted(before.at(static_cast<std::size_t>(submission)));
}

void Dumper::after_submission(graph::SubmissionKind submission) {
  dump_if_wanted(after.at(static_cast<std::size_t>(submission)));
}

void Dumper::wait_blocked(std::span<const graph::CommandId> chain) {
  const fs::path path = write_dump(picture_of(chain), "blocked_wait");
  if (!path.empty()) log::warning("the commands behind the blocked wait are drawn in {}", path.string());
}

void Dumper::race_found(graph::CommandId earlier, graph::CommandId later) {
  History::race_found(earlier, later);
  const fs::path path = write_dump(picture(), "race");
  if (!path.empty()) log::warning("the missing edge is drawn in {}", path.string());
}

void Dumper::at_exit() { dump_if_wanted(exit_moment); }

void Dumper::dump_if_wanted(std::string_view moment) {
  if (moments_.contains(moment)) write_dump(picture(), moment);
}

}  // namespace sluice::trace
