#pragma once

#include <sycl/ext/sluice/subscriber.h>

#include <string>

#include "backends/calls.hpp"

namespace sluice::trace {

/// What a subscriber to the debug stream may do with the backend during one callback.
class PluginHandle : public sluice_plugin {
 public:
  explicit PluginHandle(const backend::Call& call);

  const backend::Device* device_of_call() const;

 private:
  static const PluginHandle& of(const sluice_plugin* self) { return *static_cast<const PluginHandle*>(self); }

  /// Runs `operation` on the call's stream and waits for the stream. Returns null, or why that failed.
  template <class Operation>
  const char* finish_after(Operation operation) const;

  const backend::Call& call_;
  mutable std::string error_;
};

}  // namespace sluice::trace
