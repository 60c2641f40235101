#pragma once

#include <map>
#include <mutex>
#include <set>

#include "backends/level_zero/api.hpp"

namespace sluice::backend::level_zero {

/// Keeps one device's USM resident on the peers that have access to it. A kernel's indirect access covers
/// only the allocations of its own device.
class PeerResidency {
 public:
  void add(const Context& context, void* pointer, std::size_t bytes);
  /// Before the memory is freed. Ignores what was not added.
  void remove(void* pointer);
  /// Forgets what the application never freed.
  void remove_all_of(const Context& context);

  void admit(ze_device_handle_t peer);
  void dismiss(ze_device_handle_t peer);

 private:
  struct Block {
    const Context* context;
    std::size_t bytes;
  };

  std::mutex mutex_;
  std::map<void*, Block> blocks_;
  std::set<ze_device_handle_t> peers_;
};

}  // namespace sluice::backend::level_zero
