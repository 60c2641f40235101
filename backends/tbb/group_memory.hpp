#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory_resource>
#include <span>
#include <vector>

namespace sluice::backend {

inline bool holds(std::span<const std::byte> memory, const void* pointer) {
  const std::less<const void*> is_before;
  return !is_before(pointer, memory.data()) && is_before(pointer, memory.data() + memory.size());
}

/// The local memory that one thread's work-groups ask for as they run, where no compiler has laid it out.
class GroupMemory {
 public:
  /// Frees what was allocated for any other group.
  void* allocate(std::size_t group, std::size_t bytes, std::size_t alignment);
  /// The same memory for the same variable. Throws errc::kernel unless that has static storage.
  void* instance_of(const void* variable, std::size_t bytes, std::size_t alignment);
  bool holds(const void* pointer) const;
  /// Before each kernel.
  void clear();

 private:
  std::size_t group_ = 0;
  std::pmr::monotonic_buffer_resource for_group_;
  std::pmr::monotonic_buffer_resource for_kernel_;
  std::vector<std::span<std::byte>> allocations_;
  std::map<const void*, std::span<std::byte>> instances_;
};

}  // namespace sluice::backend
