// The one map from the backends' platforms and devices to the objects behind SYCL's handles.

#include <map>
#include <mutex>

#include "core/device/device_impl.hpp"
#include "core/device/platform_impl.hpp"

namespace sycl::detail {
namespace {

template <class Impl, class Key, class Make>
Impl& unique_impl(const Key& key, Make make) {
  struct Cache {
    std::mutex mutex;
    std::map<Key, Impl*> impls;
  };
  static auto& cache = *new Cache;
  const std::scoped_lock lock(cache.mutex);
  Impl*& impl = cache.impls[key];
  if (!impl) impl = make();
  return *impl;
}

}  // namespace

platform_impl& platform_impl::of(sluice::backend::Platform& native) {
  return unique_impl<platform_impl>(&native, [&] { return new platform_impl(native); });
}

device_impl& device_impl::of(sluice::backend::Device& native) {
  return unique_impl<device_impl>(&native, [&] { return new device_impl(native); });
}

device_impl& device_impl::of(const device_part& part) {
  return unique_impl<device_impl>(part, [&] { return new device_impl(part); });
}

}  // namespace sycl::detail
