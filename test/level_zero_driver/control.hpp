#pragma once

#include <level_zero/ze_api.h>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

namespace test_driver {

/// What a test can ask of the test driver besides Level Zero.
struct Control {
  static constexpr const char* extension_name = "sluiceTestDriverControl";

  /// The rules broken since the last call. Any that nobody takes fail the process when it ends.
  std::vector<std::string> (*take_violations)();
  /// Handles and allocations made in the context and not yet destroyed; for null, in any, and the contexts.
  std::size_t (*live_objects)(ze_context_handle_t context);
  /// Lets `calls` calls pass and fails the next with `result`. Calls that destroy or free do not count.
  void (*fail_after)(std::size_t calls, ze_result_t result);
  /// Withdraws that failure. False if it has happened already.
  bool (*cancel_failure)();
  /// Sets what happens between the two halves of migrating shared memory at a launch; null for nothing.
  void (*during_migration)(void (*function)(void*), void* argument);

  static const Control& of(ze_driver_handle_t driver) {
    void* control = nullptr;
    if (zeDriverGetExtensionFunctionAddress(driver, extension_name, &control) != ZE_RESULT_SUCCESS) {
      throw std::runtime_error("this Level Zero driver is not the test driver");
    }
    return *static_cast<const Control*>(control);
  }
};

}  // namespace test_driver
