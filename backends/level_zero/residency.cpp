#include "backends/level_zero/residency.hpp"

namespace sluice::backend::level_zero {
namespace {

ze_context_handle_t handle_of(const Context& context) {
  return from_handle<ze_context_handle_t>(context.native());
}

void make_resident(const Context& context, ze_device_handle_t peer, void* pointer, std::size_t bytes) {
  check(zeContextMakeMemoryResident(handle_of(context), peer, pointer, bytes), "zeContextMakeMemoryResident",
        "{} bytes on a peer", bytes);
}

}  // namespace

void PeerResidency::add(const Context& context, void* pointer, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  for (ze_device_handle_t peer : peers_) make_resident(context, peer, pointer, bytes);
  blocks_[pointer] = {&context, bytes};
}

void PeerResidency::remove(void* pointer) {
  const std::lock_guard lock(mutex_);
  blocks_.erase(pointer);
}

void PeerResidency::remove_all_of(const Context& context) {
  const std::lock_guard lock(mutex_);
  std::erase_if(blocks_, [&](const auto& entry) { return entry.second.context == &context; });
}

void PeerResidency::admit(ze_device_handle_t peer) {
  const std::lock_guard lock(mutex_);
  for (const auto& [pointer, block] : blocks_) make_resident(*block.context, peer, pointer, block.bytes);
  peers_.insert(peer);
}

void PeerResidency::dismiss(ze_device_handle_t peer) {
  const std::lock_guard lock(mutex_);
  peers_.erase(peer);
  for (const auto& [pointer, block] : blocks_)
    check(zeContextEvictMemory(handle_of(*block.context), peer, pointer, block.bytes),
          "zeContextEvictMemory");
}

}  // namespace sluice::backend::level_zero
