#include "support/thread.hpp"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <fstream>
#include <string>
#include <system_error>

#include "support/log.hpp"
#include "support/per_process.hpp"

namespace sluice {
namespace {

struct ProcessCpus {
  cpu_set_t set{};
  const bool known = sched_getaffinity(getpid(), sizeof set, &set) == 0;
};

}  // namespace

void note_process_cpus() { per_process<ProcessCpus>(); }

std::thread start_thread(const char* name, std::function<void()> body) {
  try {
    std::thread thread([body = std::move(body)] {
      std::fesetenv(FE_DFL_ENV);
      body();
    });
    // From outside, since the thread may be queued behind this one on a single CPU.
    const ProcessCpus& cpus = per_process<ProcessCpus>();
    if (cpus.known) pthread_setaffinity_np(thread.native_handle(), sizeof cpus.set, &cpus.set);
    pthread_setname_np(thread.native_handle(), name);
    return thread;
  } catch (const std::system_error& error) {
    static std::atomic<bool> warned{false};
    if (!warned.exchange(true)) {
      log::warning("cannot start a thread ({}); until one starts, commands run when they are waited for",
                   error.what());
    }
    return {};
  }
}

// A thread's CPU time would not do: on a busy machine it also stands still while the thread could run.
bool is_blocked(pid_t thread) {
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/self/task/{}/stat", thread)), status);
  return !status.substr(status.rfind(')') + 1).starts_with(" R");
}

}  // namespace sluice
