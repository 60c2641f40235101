#include "core/trace/devices.hpp"

#include <fmt/core.h>

#include <atomic>
#include <mutex>

namespace sluice::trace {
namespace {

struct KnownDevice {
  const backend::Device* device;
  const KnownDevice* next;
  std::string label;
  sluice_device description{};
};

std::atomic<const KnownDevice*> known_devices{nullptr};
std::mutex adding;

const sluice_device* find(const backend::Device* device) {
  for (const KnownDevice* known = known_devices.load(std::memory_order_acquire); known; known = known->next) {
    if (known->device == device) return &known->description;
  }
  return nullptr;
}

std::string label_of(const backend::Device& device) {
  const backend::Plugin& plugin = device.platform().plugin();
  std::size_t index = 0;
  for (const backend::Platform* platform : plugin.platforms()) {
    for (const backend::Device* other : platform->devices()) {
      if (other == &device) return fmt::format("{}:{}", name_of(plugin.kind()), index);
      ++index;
    }
  }
  return std::string(name_of(plugin.kind()));
}

const char* name_of(backend::DeviceType type) {
  switch (type) {
    case backend::DeviceType::cpu: return "cpu";
    case backend::DeviceType::gpu: return "gpu";
    case backend::DeviceType::accelerator: return "accelerator";
    case backend::DeviceType::custom: break;
  }
  return "custom";
}

}  // namespace

const sluice_device* describe(const backend::Device* device) {
  if (!device) return nullptr;
  if (const sluice_device* found = find(device)) return found;

  const std::scoped_lock lock(adding);
  if (const sluice_device* found = find(device)) return found;
  auto* known = new KnownDevice{device, known_devices.load(std::memory_order_relaxed), label_of(*device)};
  const backend::DeviceInfo& info = device->info();
  known->description = {.label = known->label.c_str(),
                        .name = info.name.c_str(),
                        .type = name_of(info.type),
                        .compute_units = info.compute_units,
                        .shares_host_memory = info.shares_host_memory,
                        .memory_bytes = info.global_memory_bytes,
                        .native = static_cast<std::uintptr_t>(device->native())};
  known_devices.store(known, std::memory_order_release);
  return &known->description;
}

}  // namespace sluice::trace
