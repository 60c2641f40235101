#pragma once

#include <cstddef>
#include <map>
#include <memory_resource>

namespace sluice::backend {

/// The local memory that one thread's work-groups ask for as they run, where no compiler has laid it out.
class GroupMemory {
 public:
  /// Frees what was allocated for any other group.
  void* allocate(std::size_t group, std::size_t bytes, std::size_t alignment);
  /// The same memory for the same variable. Throws errc::kernel unless that has static storage.
  void* instance_of(const void* variable, std::size_t bytes, std::size_t alignment);
  /// Before each kernel.
  void clear();

 private:
  std::size_t group_ = 0;
  std::pmr::monotonic_buffer_resource for_group_;
  std::pmr::monotonic_buffer_resource for_kernel_;
  std::map<const void*, void*> instances_;
};

}  // namespace sluice::backend
