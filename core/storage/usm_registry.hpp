#pragma once

#include <memory>
#include <optional>

#include "backends/operations.hpp"
#include "core/platform/context_impl.hpp"

/// Every live USM allocation of the process. Safe from any thread.
namespace sycl::detail {

/// Who may free an allocation.
enum class usm_owner { application, pool };

struct usm_allocation {
  std::byte* begin = nullptr;
  std::size_t bytes = 0;
  sluice::backend::UsmKind kind = sluice::backend::UsmKind::host;
  std::shared_ptr<context_impl> context;
  device_impl* device = nullptr;
  usm_owner owner = usm_owner::application;
};

void register_usm(usm_allocation allocation);
void give_usm_to_pool(const void* start);

/// Removes the allocation if it starts at `pointer` and belongs to `context` and `owner`.
std::optional<usm_allocation> unregister_usm(const void* pointer, const context_impl& context,
                                             usm_owner owner = usm_owner::application);

/// The allocation that `pointer` points into.
std::optional<usm_allocation> find_usm(const void* pointer);

/// How a command in `context` reaches `bytes` at `pointer`. errc::invalid for null, for more bytes than a USM
/// allocation has left, and for device memory that the context's driver cannot reach.
sluice::backend::Address address_in(const context_impl& context, const void* pointer, std::size_t bytes);

}  // namespace sycl::detail
