#pragma once

#include <array>
#include <csignal>

namespace sluice::backend {

/// Undoes what drivers do to the process's signal handlers during its life. A driver that holds a copy of
/// LLVM takes a dozen signals as it starts or first compiles, and with them the application's crash reports
/// and checkpoints.
class SignalGuard {
 public:
  SignalGuard();
  SignalGuard(const SignalGuard&) = delete;
  SignalGuard& operator=(const SignalGuard&) = delete;
  ~SignalGuard();

 private:
  /// By number, up to the real-time signals.
  std::array<struct sigaction, 32> before_{};
};

}  // namespace sluice::backend
