#pragma once

#include <set>

#include "driver.hpp"

namespace test_driver {

struct EventPool : Object {
  static constexpr const char* name = "event pool";

  ze_event_pool_flags_t flags = 0;
  std::uint32_t size = 0;
  std::set<std::uint32_t> taken;
  /// Empty if every device may use the events.
  std::set<const Device*> devices;
};

/// What an event and a fence have in common.
struct Flag : Object {
  bool signalled = false;
  /// What `signalled` will be once all submitted commands are complete.
  bool promised = false;
  ze_kernel_timestamp_data_t times{};
};

struct Event : Flag {
  static constexpr const char* name = "event";
  EventPool& pool() const { return static_cast<EventPool&>(*parent); }

  std::uint32_t index = 0;
};

struct Fence : Flag {
  static constexpr const char* name = "fence";
};

}  // namespace test_driver
