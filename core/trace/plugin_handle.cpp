#include "core/trace/plugin_handle.hpp"

#include "core/storage/usm_registry.hpp"
#include "core/trace/devices.hpp"

namespace sluice::trace {
namespace {

std::optional<backend::UsmKind> usm_kind_of(const void* pointer) {
  const auto allocation = sycl::detail::find_usm(pointer);
  return allocation ? std::optional(allocation->kind) : std::nullopt;
}

sluice_usm_kind to_c(std::optional<backend::UsmKind> kind) {
  if (!kind) return SLUICE_USM_UNKNOWN;
  if (*kind == backend::UsmKind::host) return SLUICE_USM_HOST;
  return *kind == backend::UsmKind::device ? SLUICE_USM_DEVICE : SLUICE_USM_SHARED;
}

backend::Address from_c(sluice_address address) {
  void* base = const_cast<void*>(address.base);
  if (address.kind == SLUICE_ADDRESS_MEMORY) {
    return backend::MemoryAddress{static_cast<backend::Memory*>(base), address.offset};
  }
  std::byte* pointer = static_cast<std::byte*>(base) + address.offset;
  if (address.kind == SLUICE_ADDRESS_HOST) return backend::HostAddress{pointer};
  return backend::UsmAddress{pointer, usm_kind_of(pointer).value_or(backend::UsmKind::device)};
}

}  // namespace

template <class Operation>
const char* PluginHandle::finish_after(Operation operation) const {
  if (!call_.stream) return "this call is not on a stream";
  try {
    operation(*call_.stream);
    call_.stream->finish();
    return nullptr;
  } catch (const std::exception& error) {
    error_ = error.what();
    return error_.c_str();
  }
}

PluginHandle::PluginHandle(const backend::Call& call) : sluice_plugin{}, call_(call) {
  backend = [](const sluice_plugin* self) { return name_of(of(self).call_.plugin.kind()).data(); };
  device = [](const sluice_plugin* self) { return describe(of(self).device_of_call()); };
  usm_kind = [](const sluice_plugin*, const void* pointer) { return to_c(usm_kind_of(pointer)); };
  wait = [](const sluice_plugin* self) { return of(self).finish_after([](backend::Stream&) {}); };
  read = [](const sluice_plugin* self, sluice_address from, std::size_t bytes, void* to) {
    return of(self).finish_after([&](backend::Stream& stream) {
      if (bytes == 0) return;
      stream.finish();
      stream.copy({from_c(from), backend::HostAddress{static_cast<std::byte*>(to)}, bytes});
    });
  };
}

const backend::Device* PluginHandle::device_of_call() const {
  if (call_.stream) return &call_.stream->device();
  for (const backend::CallArgument& argument : call_.arguments) {
    if (const auto* named = std::get_if<backend::Device*>(&argument.value)) return *named;
  }
  return nullptr;
}

}  // namespace sluice::trace
