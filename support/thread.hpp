#pragma once

#include <sys/types.h>

#include <functional>
#include <thread>

/// The runtime's own threads, which serve the whole process and so take nothing from the one that starts
/// them.
namespace sluice {

/// Notes the CPUs that the main thread may use now, as those of the process. Only the first call counts.
void note_process_cpus();

/// Runs `body` on the process's CPUs and in the default floating-point mode. The result is not joinable if
/// the system gives no thread.
std::thread start_thread(const char* name, std::function<void()> body);

/// Whether a thread of this process is waiting for something other than a CPU.
bool is_blocked(pid_t thread);

}  // namespace sluice
