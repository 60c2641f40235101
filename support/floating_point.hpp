#pragma once

#include <cfenv>

namespace sluice {

/// Puts the calling thread into the default floating-point mode, in which commands run, and back.
class DefaultFloatingPointMode {
 public:
  DefaultFloatingPointMode() {
    fegetmode(&callers_);
    restore();
  }
  DefaultFloatingPointMode(const DefaultFloatingPointMode&) = delete;
  ~DefaultFloatingPointMode() { fesetmode(&callers_); }

  /// After a command's own code, which may have left another mode. TBB would not notice that.
  static void restore() { fesetmode(FE_DFL_MODE); }

 private:
  femode_t callers_{};
};

}  // namespace sluice
