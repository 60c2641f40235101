#include "core/kernel/device_globals.hpp"

#include <array>
#include <optional>
#include <string>

#include <sycl/detail/kernel_launch.hpp>

#include "core/runtime/errors.hpp"

namespace sluice {
namespace {

using sycl::detail::device_variable;

/// The variables that sluice-c++ has compiled.
class KnownGlobals {
 public:
  static KnownGlobals& instance() {
    static auto* const known = new KnownGlobals;
    return *known;
  }

  void add(const char* symbol, const device_variable& variable, const void* initial) {
    const std::scoped_lock lock(mutex_);
    by_symbol_.insert_or_assign(symbol, variable);
    initial_values_.insert_or_assign(variable.address, initial);
  }

  std::optional<device_variable> find(std::string_view symbol) {
    const std::scoped_lock lock(mutex_);
    const auto found = by_symbol_.find(symbol);
    return found == by_symbol_.end() ? std::nullopt : std::optional(found->second);
  }

  /// Null for zeros. Other compilers keep no copy, so the object itself has to do.
  const void* initial_value_of(const void* variable) {
    const std::scoped_lock lock(mutex_);
    const auto found = initial_values_.find(variable);
    return found == initial_values_.end() ? variable : found->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, device_variable, std::less<>> by_symbol_;
  std::map<const void*, const void*> initial_values_;
};

}  // namespace

backend::Memory& DeviceGlobals::instance_of(const device_variable& variable, backend::Device& device) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<backend::Memory>& instance = instances_[{variable.address, &device}];
  if (instance) return *instance;
  try {
    auto memory = context_.allocate(device, variable.bytes);
    const auto stream = context_.create_stream(device, backend::StreamTiming::off);
    const backend::MemoryAddress whole{memory.get(), 0};
    constexpr std::array<std::byte, 1> zero{};
    if (const void* initial = KnownGlobals::instance().initial_value_of(variable.address)) {
      stream->copy(
          {backend::HostAddress{static_cast<std::byte*>(const_cast<void*>(initial))}, whole, variable.bytes});
    } else {
      stream->fill({whole, variable.bytes, zero});
    }
    stream->finish();
    return *(instance = std::move(memory));
  } catch (const backend::Error& error) {
    throw sycl::detail::to_exception(error);
  }
}

backend::Memory& DeviceGlobals::instance_of(std::string_view symbol, backend::Device& device) {
  const std::optional<device_variable> variable = KnownGlobals::instance().find(symbol);
  if (!variable) {
    sycl::detail::fail(sycl::errc::kernel_not_supported,
                       "a kernel uses the device_global {}, which no host pass of sluice-c++ has defined",
                       symbol);
  }
  return instance_of(*variable, device);
}

}  // namespace sluice

void sycl::detail::register_device_global(const char* symbol, const void* variable, std::size_t bytes,
                                          const void* initial) {
  sluice::KnownGlobals::instance().add(symbol, {variable, bytes}, initial);
}
