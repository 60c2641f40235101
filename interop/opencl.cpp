#include <sycl/backend/opencl.hpp>

#include "interop/natives.hpp"

namespace sycl::opencl {

bool has_extension(const platform& object, const std::string& extension) {
  const detail::platform_impl& impl = *detail::impl_access::impl(object);
  detail::check_backend(impl.kind(), backend::opencl, "platform");
  return std::ranges::count(impl.native().info().extensions, extension) != 0;
}

bool has_extension(const device& object, const std::string& extension) {
  const detail::device_impl& impl = *detail::impl_access::impl(object);
  detail::check_backend(impl.kind(), backend::opencl, "device");
  return std::ranges::count(impl.info().extensions, extension) != 0;
}

}  // namespace sycl::opencl
