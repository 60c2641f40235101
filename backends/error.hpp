#pragma once

#include <stdexcept>
#include <string>

namespace sluice::backend {

enum class Fault { out_of_memory, build, bad_argument, bad_work_group, unsupported, device_lost, other };

/// What every backend call throws. The message has the facts: the native call, its error's name, the
/// device and the sizes; for a failed build, the compiler's log.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message, int native_code = 0)
      : std::runtime_error(message), fault_(fault), native_code_(native_code) {}

  Fault fault() const { return fault_; }
  int native_code() const { return native_code_; }

 private:
  Fault fault_;
  int native_code_;
};

}  // namespace sluice::backend
