#pragma once

#include <cstdint>

#include "backends/handles.hpp"

/// A Level Zero stream's native handle is an immediate command list or, if the application gave one, a
/// command queue. The driver cannot say which a handle is, so a queue's has its lowest bit set.
namespace sluice::backend::level_zero {

inline NativeHandle from_command_queue(void* queue) {
  return to_handle(reinterpret_cast<std::uintptr_t>(queue) | 1U);
}

/// Null if the handle is a command list.
inline void* as_command_queue(NativeHandle handle) {
  const auto bits = from_handle<std::uintptr_t>(handle);
  return (bits & 1U) != 0 ? reinterpret_cast<void*>(bits - 1) : nullptr;
}

}  // namespace sluice::backend::level_zero
