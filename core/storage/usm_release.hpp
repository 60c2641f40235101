#pragma once

#include <cstddef>

#include "core/storage/usm_registry.hpp"
#include "memory/budget.hpp"

/// Programs written for cudaFree, which waits for the device, free memory that commands are still using.
/// Waiting could deadlock, so freed USM is instead kept from reuse until the commands before it have ended.
/// Safe from any thread.
namespace sycl::detail {

/// Null for memory that does not compete with buffers for a device.
sluice::memory::Budget* budget_of(const usm_allocation& allocation);

/// Gives an unregistered allocation back to its backend: at once if no command is unfinished, or if its
/// context is adopted.
void release_usm(usm_allocation allocation);

/// What has been freed and not yet given back.
std::size_t kept_usm_bytes();

/// A command may never end, so what is kept must yield to what is needed. Gives back the oldest allocations,
/// whatever is unfinished, until at most `bytes` are kept.
void keep_freed_usm_within(std::size_t bytes);

}  // namespace sycl::detail
