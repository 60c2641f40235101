#include "backends/signal_guard.hpp"

#include <dlfcn.h>
#include <link.h>

#include <set>

namespace sluice::backend {
namespace {

bool is_loaded(const char* library) {
  void* handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (handle) dlclose(handle);
  return handle != nullptr;
}

/// The addresses of the objects that were loaded before any driver.
const std::set<ElfW(Addr)>& applications_objects() {
  static const auto& objects = *[] {
    auto* found = new std::set<ElfW(Addr)>;
    dl_iterate_phdr(
        [](dl_phdr_info* object, std::size_t, void* all) {
          static_cast<decltype(found)>(all)->insert(object->dlpi_addr);
          return 0;
        },
        found);
    return found;
  }();
  return objects;
}

// Another thread of the application may install a handler of its own meanwhile.
bool is_a_drivers(const struct sigaction& action) {
  Dl_info symbol;
  void* object = nullptr;
  return dladdr1(reinterpret_cast<void*>(action.sa_handler), &symbol, &object, RTLD_DL_LINKMAP) != 0 &&
         !applications_objects().contains(static_cast<link_map*>(object)->l_addr);
}

bool drivers_need(int signal, const struct sigaction& before) {
  // In OpenCL a division by zero must not end the process. The application's own handler comes first.
  if (signal == SIGFPE) return before.sa_handler == SIG_DFL;
  // Intel's GPU driver moves shared USM to the host on a fault, and passes other faults on.
  return signal == SIGSEGV && (is_loaded("libze_intel_gpu.so.1") || is_loaded("libigdrcl.so"));
}

}  // namespace

SignalGuard::SignalGuard() {
  applications_objects();
  for (int signal = 1; signal < std::ssize(before_); ++signal) sigaction(signal, nullptr, &before_[signal]);
}

SignalGuard::~SignalGuard() {
  for (int signal = 1; signal < std::ssize(before_); ++signal) {
    struct sigaction now{};
    sigaction(signal, nullptr, &now);
    if (now.sa_handler != before_[signal].sa_handler && is_a_drivers(now) &&
        !drivers_need(signal, before_[signal]))
      sigaction(signal, &before_[signal], nullptr);
  }
}

}  // namespace sluice::backend
