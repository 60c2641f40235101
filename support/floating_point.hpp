#pragma once

#include <cfenv>

namespace sluice {

/// Puts the calling thread into the default floating-point mode, in which commands run, and back.
class DefaultFloatingPointMode {
 public:
  DefaultFloatingPointMode() {
    fegetmode(&callers_);
    fesetmode(FE_DFL_MODE);
  }
  DefaultFloatingPointMode(const DefaultFloatingPointMode&) = delete;
  ~DefaultFloatingPointMode() { fesetmode(&callers_); }

  /// After a command's own code, which may have left another mode. TBB would not notice that.
  static void restore() {
#if defined(__x86_64__)
    // Setting the mode takes a twentieth of a brief command's time. <cfenv> changes x87's only with this one.
    constexpr unsigned status_flags = 0x3f;
    constexpr unsigned default_control = 0x1f80;
    if ((__builtin_ia32_stmxcsr() & ~status_flags) == default_control) return;
#endif
    fesetmode(FE_DFL_MODE);
  }

 private:
  femode_t callers_{};
};

}  // namespace sluice
