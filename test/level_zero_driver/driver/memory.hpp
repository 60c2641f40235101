#pragma once

#include <array>
#include <set>
#include <vector>

#include "driver.hpp"

namespace test_driver {

struct Allocation : Object {
  static constexpr const char* name = "allocation";
  std::byte* end() const { return base + bytes; }

  ze_memory_type_t type{};
  std::byte* base = nullptr;
  std::size_t bytes = 0;
  Arena* arena = nullptr;
  /// The device that was named when it was made, if any.
  Device* associate = nullptr;
  /// Other devices on which it has been made resident.
  std::set<const Device*> peers;
};

struct MigrationHook {
  void (*function)(void*) = nullptr;
  void* argument = nullptr;
};
MigrationHook& migration_hook();
/// As Intel's driver does for a kernel with indirect access: copies all of the context's shared memory, and
/// only then protects it. What the host writes in between is lost.
void migrate_shared_memory(const Context& context);

void serve_residency(ze_context_dditable_t& table);

/// Null for anything but live memory of the driver.
Allocation* find_allocation(const void* pointer);
/// Null for ordinary host memory. Refuses freed memory, and bytes past the end of an allocation.
Allocation* allocation_around(const void* pointer, std::size_t bytes);

struct Image : Object {
  static constexpr const char* name = "image";

  int dimensions = 1;
  std::array<std::size_t, 3> extent{1, 1, 1};
  ze_image_format_t format{};
  std::size_t channels = 0;
  std::size_t texel_bytes = 0;
  bool kernels_write = false;
  std::vector<std::byte> texels;
};

struct Sampler : Object {
  static constexpr const char* name = "sampler";
  ze_sampler_desc_t description;
};

}  // namespace test_driver
