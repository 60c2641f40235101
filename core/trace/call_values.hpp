#pragma once

#include <sycl/ext/sluice/subscriber.h>

#include <forward_list>
#include <string>
#include <vector>

#include "backends/calls.hpp"

namespace sluice::trace {

sluice_address to_c(const backend::Address& address);

/// A call's arguments, or its result, as a flat list for subscribers. Lives no longer than the call.
class CallValues {
 public:
  /// The device, if there is one, is asked for kernels' names.
  explicit CallValues(const backend::Device* device) : device_(device) {}

  /// `name` is a string literal.
  void add(const char* name, const backend::CallValue& value);
  const std::vector<sluice_value>& list() const { return values_; }

 private:
  void add_number(const char* name, std::uint64_t number);
  void add_pointer(const char* name, const void* pointer);
  void add_text(const char* name, std::string text);
  void add_bytes(const char* name, std::span<const std::byte> bytes);
  void add_extent(const char* name, const std::array<std::size_t, 3>& extent);
  void add_address(const char* name, const backend::Address& address);
  void add_device(const char* name, const backend::Device* device);
  void add_copy(const backend::Copy& copy);
  void add_launch(const backend::Launch& launch);
  void add_source(const backend::ProgramSource& source);

  const backend::Device* device_;
  std::vector<sluice_value> values_;
  std::forward_list<std::string> texts_;
};

}  // namespace sluice::trace
