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

 private:
  femode_t callers_{};
};

}  // namespace sluice
