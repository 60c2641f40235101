#include "backends/tbb/group_memory.hpp"

#include <dlfcn.h>

#include <utility>

#include <sycl/detail/host_code.hpp>

namespace sluice::backend {

void* GroupMemory::allocate(std::size_t group, std::size_t bytes, std::size_t alignment) {
  if (std::exchange(group_, group) != group) for_group_.release();
  return for_group_.allocate(bytes, alignment);
}

void* GroupMemory::instance_of(const void* variable, std::size_t bytes, std::size_t alignment) {
  if (const auto found = instances_.find(variable); found != instances_.end()) return found->second;
  if (Dl_info library; dladdr(variable, &library) == 0)
    sycl::detail::fail_work_item(
        "a work_group_static in a function must be declared static, or compiled by sluice-c++");
  return instances_[variable] = for_kernel_.allocate(bytes, alignment);
}

void GroupMemory::clear() {
  instances_.clear();
  for_group_.release();
  for_kernel_.release();
}

}  // namespace sluice::backend
