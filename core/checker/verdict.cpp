#include "core/checker/verdict.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <set>
#include <tuple>

#include "core/checker/lines.hpp"
#include "core/checker/reports.hpp"
#include "core/trace/list.hpp"
#include "support/environment.hpp"

namespace sluice::check {
namespace {

constexpr int status_after_faults = 66;

/// A child of fork does not answer for its parent's faults.
std::atomic<pid_t> faulty_process{0};

void print_error(const std::string& text) {
  const std::optional<int> rank = mpi_rank();
  const std::string line =
      fmt::format("[sluice{}] error: {}\n", rank ? fmt::format(" rank {}", *rank) : "", text);
  std::fwrite(line.data(), 1, line.size(), stderr);
  std::fflush(stderr);
}

[[noreturn]] void exit_as_faulty() {
  std::fflush(nullptr);
  std::_Exit(status_after_faults);
}

// Runs after the destructors of the program, whose library this is.
[[gnu::destructor]] void set_exit_status() {
  if (faulty_process == getpid()) exit_as_faulty();
}

void handle_crashes() {
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE}) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = [](int) {
      constexpr std::string_view text = "[sluice] error: the program has crashed, after the faults above\n";
      [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
      std::_Exit(status_after_faults);
    };
    sigaction(signal, &action, nullptr);
  }
}

bool has_debugger() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "TracerPid:") {
  }
  return status >> word && word != "0";
}

/// Whether the path is `tail`, or ends with it after a slash.
bool ends_with_path(std::string_view path, std::string_view tail) {
  return path.ends_with(tail) && (path.size() == tail.size() || path[path.size() - tail.size() - 1] == '/');
}

bool is_ignored(Line line) {
  static const auto& places = *new std::vector<std::string>(
      trace::split_list(environment_text("SLUICE_CHECK_IGNORE").value_or(""), ","));
  const char* const file = location_of(line).file;
  return file && std::ranges::any_of(places, [&](const std::string& place) {
           return ends_with_path(file, place) || ends_with_path(text_of(line), place);
         });
}

}  // namespace

bool is_to_be_reported(Fault fault, Line one, Line other) {
  static auto& seen = *new std::set<std::tuple<Fault, Line, Line>>;
  return seen.insert({fault, std::min(one, other), std::max(one, other)}).second && !is_ignored(one) &&
         !is_ignored(other);
}

void print_report(const std::string& text) {
  if (faulty_process.exchange(getpid()) == 0) handle_crashes();
  print_error(text);
}

void stop_if_asked() {
  static const bool is_asked = environment_flag("SLUICE_CHECK_STOP");
  if (!is_asked) return;
  if (!has_debugger()) exit_as_faulty();
  std::raise(SIGTRAP);
}

void give_up(const char* reason) {
  print_error(reason);
  std::abort();
}

}  // namespace sluice::check
