#pragma once

#include <array>
#include <cstdint>

#include "../control.hpp"
#include "arena.hpp"
#include "objects.hpp"

/// The machine that the driver presents: two discrete devices, which are peers only if
/// SLUICE_TEST_DRIVER_PEERS is set.
namespace test_driver {

inline constexpr std::uint32_t max_group_size = 1024;
inline constexpr std::array<std::uint32_t, 3> max_group_extents{1024, 1024, 1024};
inline constexpr std::uint32_t local_memory_bytes = 64 << 10;
inline constexpr std::uint32_t max_argument_bytes = 1024;
inline constexpr std::array<std::uint32_t, 3> max_image_extents{16384, 16384, 2048};
inline constexpr std::size_t max_allocation_bytes = std::size_t{2} << 30;

struct QueueGroup {
  bool computes;
  std::size_t max_fill_pattern;
};
inline constexpr std::array<QueueGroup, 2> queue_groups{{{true, 128}, {false, 4}}};
inline constexpr std::uint32_t engines_per_group = 2;

struct Device {
  Arena memory{Arena::Side::device};
};

std::span<Device> devices();
bool reaches(const Device& device, const Device& owner);
Device& get_device(ze_device_handle_t handle);
ze_device_handle_t handle_of(Device* device);

/// The devices' clock, which wraps 0.1 s after it is first read.
std::uint64_t device_ticks();
inline constexpr std::uint32_t timestamp_bits = 36;
inline constexpr std::uint32_t kernel_timestamp_bits = 32;

extern Control control;

}  // namespace test_driver
