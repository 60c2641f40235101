#pragma once

#include <exception>
#include <span>
#include <string_view>
#include <variant>

#include "backends/backend.hpp"

namespace sluice::backend {

/// An argument or the result of a backend call. What it points to lives as long as the call.
using CallValue = std::variant<std::monostate, bool, std::size_t, const void*, UsmKind, StreamTiming,
                               ByteRange, const Copy*, const Fill*, const Launch*, const ImageLayout*,
                               const ProgramSource*, std::span<Device* const>, Device*, Context*, Stream*,
                               Marker*, Memory*, Program*, const Recording*>;

struct CallArgument {
  std::string_view name;
  CallValue value;
};

struct Call {
  /// The function's name in backend.hpp, such as "allocate" or "launch". A string literal.
  std::string_view name;
  Plugin& plugin;
  /// Null for create_context.
  Context* context;
  /// Null unless the call is a stream's. No other thread uses a device's stream until the call is over, so
  /// the observer may: Stream::finish waits for the operation just enqueued.
  Stream* stream;
  std::span<const CallArgument> arguments;
};

struct CallOutcome {
  /// Empty if the call returns nothing, or failed.
  CallValue result;
  /// Null unless the call failed.
  const std::exception* error = nullptr;
};

/// Sees every backend call, on the thread that makes it. Calls that the observer itself makes are not seen.
class CallObserver {
 public:
  /// If this throws, the call fails with that exception and never reaches the backend.
  virtual void before(const Call& call) = 0;
  /// Follows every `before`, also one that threw.
  virtual void after(const Call& call, const CallOutcome& outcome) noexcept = 0;

 protected:
  ~CallObserver() = default;
};

/// Returns the observer that this one replaces, or null. Calls already under way finish with the old one.
CallObserver* set_call_observer(CallObserver* observer);

}  // namespace sluice::backend
