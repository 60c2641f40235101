#include "backends/tbb/group_memory.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <utility>

#include <sycl/detail/host_code.hpp>

namespace sluice::backend {

void* GroupMemory::allocate(std::size_t group, std::size_t bytes, std::size_t alignment) {
  if (std::exchange(group_, group) != group) {
    allocations_.clear();
    for_group_.release();
  }
  return allocations_.emplace_back(static_cast<std::byte*>(for_group_.allocate(bytes, alignment)), bytes)
      .data();
}

void* GroupMemory::instance_of(const void* variable, std::size_t bytes, std::size_t alignment) {
  if (const auto found = instances_.find(variable); found != instances_.end()) return found->second.data();
  if (Dl_info library; dladdr(variable, &library) == 0)
    sycl::detail::fail_work_item(
        "a work_group_static in a function must be declared static, or compiled by sluice-c++");
  return (instances_[variable] = {static_cast<std::byte*>(for_kernel_.allocate(bytes, alignment)), bytes})
      .data();
}

bool GroupMemory::holds(const void* pointer) const {
  const auto has_it = [&](std::span<const std::byte> memory) { return backend::holds(memory, pointer); };
  return std::ranges::any_of(allocations_, has_it) ||
         std::ranges::any_of(instances_, [&](const auto& instance) { return has_it(instance.second); });
}

void GroupMemory::clear() {
  allocations_.clear();
  instances_.clear();
  for_group_.release();
  for_kernel_.release();
}

}  // namespace sluice::backend
