#include "child.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <memory>

namespace sluice::tool {
namespace {

/// Returns an errno value.
int spawn(const std::vector<std::string>& command, const sigset_t& mask, pid_t& child,
          const posix_spawn_file_actions_t* actions = nullptr) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& argument : command) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &mask);
  const int error = posix_spawnp(&child, arguments[0], actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  return error;
}

Ending ending_of(int wait_status) {
  if (WIFSIGNALED(wait_status)) {
    const int signal = WTERMSIG(wait_status);
    return {128 + signal, true, fmt::format("was ended by signal {} ({})", signal, strsignal(signal))};
  }
  const int status = WEXITSTATUS(wait_status);
  return {status, true, status == 0 ? "" : fmt::format("ended with exit status {}", status)};
}

}  // namespace

std::string output_of(const std::vector<std::string>& command) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(std::tmpfile(), &std::fclose);
  if (!output) return {};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(output.get()), STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  sigset_t none;
  sigemptyset(&none);
  pid_t child = 0;
  if (spawn(command, none, child, &actions) == 0) waitpid(child, nullptr, 0);
  posix_spawn_file_actions_destroy(&actions);

  std::string text;
  if (std::fseek(output.get(), 0, SEEK_SET) != 0) return text;
  for (int c = 0; (c = std::fgetc(output.get())) != EOF;) text += static_cast<char>(c);
  return text;
}

Ending run_child(const std::vector<std::string>& command) {
  sigset_t awaited, original;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
    sigaddset(&awaited, signal);
  sigprocmask(SIG_BLOCK, &awaited, &original);
  // Were it ignored, as a parent may leave it, the child's status would be thrown away.
  std::signal(SIGCHLD, SIG_DFL);

  pid_t child = 0;
  if (const int error = spawn(command, original, child); error != 0) {
    return {error == ENOENT ? 127 : 126, false, std::strerror(error)};
  }
  for (;;) {
    siginfo_t info{};
    const int signal = sigwaitinfo(&awaited, &info);
    if (signal == SIGCHLD) {
      if (int status = 0; waitpid(child, &status, WNOHANG) == child) return ending_of(status);
    } else if (signal > 0 && (info.si_code != SI_KERNEL || signal == SIGHUP)) {
      // The terminal sends its keys' signals to the child too.
      kill(child, signal);
    }
  }
}

}  // namespace sluice::tool
