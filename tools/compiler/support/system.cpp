#include "tools/compiler/support/system.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

namespace sluice::compiler {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

volatile std::sig_atomic_t interruption = 0;

void handle_interruptions(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // Without SA_RESTART, so that a wait for a child returns.
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action = {};
    action.sa_handler = handler;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

std::string read_file(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  if (!in) throw Failure(fmt::format("cannot read {}: {}", file.string(), last_error()));
  std::ostringstream content;
  content << in.rdbuf();
  return std::move(content).str();
}

void write_file(const std::filesystem::path& file, std::string_view content) {
  std::ofstream out(file, std::ios::binary);
  if (!(out << content << std::flush))
    throw Failure(fmt::format("cannot write {}: {}", file.string(), last_error()));
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return access(name.c_str(), X_OK) == 0 ? std::optional<std::filesystem::path>(name) : std::nullopt;
  }
  std::istringstream folders(environment("PATH").value_or("/usr/local/bin:/usr/bin"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (auto found = find_program((folder.empty() ? "." : folder) + "/" + name)) return found;
  }
  return std::nullopt;
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = environment("TMPDIR").value_or("/tmp") + "/sluice-c++-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw Failure(fmt::format("cannot make the temporary folder {}: {}", pattern, last_error()));
  }
  path_ = pattern;
  handle_interruptions([](int signal) { interruption = signal; });
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  handle_interruptions(SIG_DFL);
  if (interruption != 0) std::raise(interruption);
}

std::filesystem::path TemporaryFolder::file(std::string_view suffix) {
  return path_ / fmt::format("{}-{}{}", getpid(), ++files_, suffix);
}

Child::Child(const std::function<void()>& work, const std::filesystem::path& log) : id_(fork()) {
  if (id_ < 0) throw Failure("cannot start a process: " + last_error());
  if (id_ > 0) return;
  handle_interruptions(SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (!log.empty()) dup2(open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), STDERR_FILENO);
  try {
    work();
    _exit(EXIT_SUCCESS);
  } catch (const std::exception& error) {
    if (*error.what() != '\0') fmt::print(stderr, "sluice-c++: error: {}\n", error.what());
  }
  _exit(EXIT_FAILURE);
}

Child::Child(Child&& other) noexcept : id_(std::exchange(other.id_, 0)) {}

Child::~Child() {
  if (id_ == 0) return;
  kill(id_, SIGTERM);
  waitpid(id_, nullptr, 0);
}

bool Child::succeeded() {
  int status = 0;
  while (interruption == 0 && waitpid(id_, &status, 0) < 0) {
    if (errno != EINTR) throw Failure("cannot wait for a process: " + last_error());
  }
  if (interruption != 0) throw Failure("");
  id_ = 0;
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

void become(const Arguments& command) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execvp(words[0], words.data());
  throw Failure(fmt::format("cannot run {}: {}", command[0], last_error()));
}

bool run(const Arguments& command, const std::filesystem::path& log) {
  return Child([&] { become(command); }, log).succeeded();
}

std::string quote(const Arguments& arguments) {
  std::string text;
  for (const std::string& argument : arguments) {
    text += '"';
    for (const char c : argument) {
      if (c == '"' || c == '\\') text += '\\';
      text += c;
    }
    text += "\"\n";
  }
  return text;
}

}  // namespace sluice::compiler
