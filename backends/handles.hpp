#pragma once

#include <algorithm>
#include <type_traits>

#include "backends/backend.hpp"

/// Small tools for writing a backend.
namespace sluice::backend {

/// A driver's handle, which is a pointer or an integer.
template <class T>
NativeHandle to_handle(T native) {
  if constexpr (std::is_pointer_v<T>) {
    return NativeHandle{reinterpret_cast<std::uintptr_t>(native)};
  } else {
    return NativeHandle{static_cast<std::uintptr_t>(native)};
  }
}

template <class T>
T from_handle(NativeHandle handle) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(static_cast<std::uintptr_t>(handle));
  } else {
    return static_cast<T>(handle);
  }
}

inline Address operator+(Address address, std::size_t bytes) {
  if (auto* memory = std::get_if<MemoryAddress>(&address)) memory->offset += bytes;
  if (auto* usm = std::get_if<UsmAddress>(&address)) usm->pointer += bytes;
  if (auto* host = std::get_if<HostAddress>(&address)) host->pointer += bytes;
  return address;
}

/// One row of a copy, as a copy of its own.
inline Copy row_of(const Copy& copy, std::size_t row) {
  return {.from = copy.from + row * copy.from_pitch,
          .to = copy.to + row * copy.to_pitch,
          .row_bytes = copy.row_bytes};
}

/// Completes a fill whose first `filled` bytes are done, by copies that double what is done.
template <class EnqueueCopy>
void finish_fill(const Fill& fill, std::size_t filled, const EnqueueCopy& enqueue) {
  for (; filled < fill.bytes; filled *= 2) {
    enqueue(
        Copy{.from = fill.to, .to = fill.to + filled, .row_bytes = std::min(filled, fill.bytes - filled)});
  }
}

/// Both ways through a table of pairs: a value of ours, and the driver's for it. The first match wins.
template <class Ours, class Native, std::size_t size>
Native to_native(const std::pair<Ours, Native> (&table)[size], Ours value) {
  return std::ranges::find(table, value, &std::pair<Ours, Native>::first)->second;
}

template <class Ours, class Native, std::size_t size>
Ours from_native(const std::pair<Ours, Native> (&table)[size], Native value, const std::string& what) {
  const auto* row = std::ranges::find(table, value, &std::pair<Ours, Native>::second);
  if (row != std::end(table)) return row->first;
  throw Error(Fault::bad_argument, what + ", " + std::to_string(value) + ", is not that of a SYCL image");
}

inline std::byte* align_up(void* pointer, std::size_t alignment) {
  return static_cast<std::byte*>(pointer) + (-reinterpret_cast<std::uintptr_t>(pointer) & (alignment - 1));
}

/// A visitor for an Address or an Argument, made of one lambda for each alternative.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// Throws as Memory::address does.
inline std::byte* pointer_to(const Address& address) {
  return std::visit(Overloaded{[](MemoryAddress at) { return at.memory->address() + at.offset; },
                               [](auto at) { return at.pointer; }},
                    address);
}

}  // namespace sluice::backend
