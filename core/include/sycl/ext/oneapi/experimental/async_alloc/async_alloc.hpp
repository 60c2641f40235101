#pragma once

#include <cstddef>

#include <sycl/ext/oneapi/experimental/async_alloc/memory_pool.hpp>
#include <sycl/ext/oneapi/experimental/enqueue_functions.hpp>

/// sycl_ext_oneapi_async_memory_alloc: allocating and freeing as commands.
namespace sycl::ext::oneapi::experimental {

/// The memory may be used once the command is complete. If there is none, the result is null and the command
/// fails with errc::memory_allocation.
void* async_malloc(sycl::detail::command_target target, usm::alloc kind, std::size_t bytes);
void* async_malloc_from_pool(sycl::detail::command_target target, std::size_t bytes, const memory_pool& pool);

/// errc::invalid unless `pointer` is null, or came from one of the above and has not been freed.
void async_free(sycl::detail::command_target target, void* pointer);

}  // namespace sycl::ext::oneapi::experimental
