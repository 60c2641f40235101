#pragma once

#include <fmt/core.h>
#include <level_zero/ze_api.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "backends/backend.hpp"
#include "backends/handles.hpp"

/// Level Zero's C interface with exceptions and ownership.
namespace sluice::backend::level_zero {

[[noreturn]] void fail(ze_result_t result, std::string_view call, std::string_view facts = {});

inline void check(ze_result_t result, const char* call) {
  if (result != ZE_RESULT_SUCCESS) fail(result, call);
}

/// The facts are formatted only on failure.
template <class... Args>
void check(ze_result_t result, const char* call, fmt::format_string<Args...> facts, Args&&... args) {
  if (result != ZE_RESULT_SUCCESS) fail(result, call, fmt::format(facts, std::forward<Args>(args)...));
}

/// For destructors, which cannot throw.
void warn_on_failure(ze_result_t result, const char* action);

template <class Structure>
Structure tagged(ze_structure_type_t type) {
  Structure structure;
  std::memset(&structure, 0, sizeof structure);
  structure.stype = type;
  return structure;
}

/// Asks how many elements there are, and then for them.
template <class T, class Query, class... Handles>
std::vector<T> list(const char* call, const T& blank, Query query, Handles... handles) {
  std::uint32_t count = 0;
  check(query(handles..., &count, nullptr), call);
  std::vector<T> elements(count, blank);
  if (count > 0) check(query(handles..., &count, elements.data()), call);
  elements.resize(count);
  return elements;
}

template <class Handle, ze_result_t (*destroy)(Handle)>
struct Destroyer {
  using pointer = Handle;
  void operator()(Handle handle) const {
    if (ownership == Ownership::runtime) warn_on_failure(destroy(handle), "destroying a handle");
  }
  Ownership ownership = Ownership::runtime;
};

template <class Handle, ze_result_t (*destroy)(Handle)>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Handle, destroy>>;

using OwnedContext = Owned<ze_context_handle_t, zeContextDestroy>;
using OwnedQueue = Owned<ze_command_queue_handle_t, zeCommandQueueDestroy>;
using OwnedList = Owned<ze_command_list_handle_t, zeCommandListDestroy>;
using OwnedEventPool = Owned<ze_event_pool_handle_t, zeEventPoolDestroy>;
using OwnedEvent = Owned<ze_event_handle_t, zeEventDestroy>;
using OwnedImage = Owned<ze_image_handle_t, zeImageDestroy>;
using OwnedSampler = Owned<ze_sampler_handle_t, zeSamplerDestroy>;
using OwnedModule = Owned<ze_module_handle_t, zeModuleDestroy>;
using OwnedBuildLog = Owned<ze_module_build_log_handle_t, zeModuleBuildLogDestroy>;
using OwnedKernel = Owned<ze_kernel_handle_t, zeKernelDestroy>;

struct Freer {
  void operator()(std::byte* pointer) const {
    if (ownership == Ownership::runtime) warn_on_failure(zeMemFree(context, pointer), "zeMemFree");
  }
  ze_context_handle_t context = nullptr;
  Ownership ownership = Ownership::runtime;
};
using Allocation = std::unique_ptr<std::byte, Freer>;

/// Calls a function whose last parameter receives a new handle.
template <class Owner, class Create, class... Args>
Owner create(const char* call, Create function, Args... args) {
  typename Owner::pointer handle = nullptr;
  check(function(args..., &handle), call);
  return Owner(handle);
}

template <class Owner>
Owner adopt(NativeHandle handle, Ownership ownership) {
  if (handle == NativeHandle{}) throw Error(Fault::bad_argument, "the Level Zero handle is null");
  return Owner(from_handle<typename Owner::pointer>(handle), {ownership});
}

}  // namespace sluice::backend::level_zero
