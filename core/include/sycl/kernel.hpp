#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <sycl/context.hpp>
#include <sycl/detail/kernel_launch.hpp>

namespace sycl {

enum class bundle_state { input, object, executable, ext_oneapi_source };

template <bundle_state State>
class kernel_bundle;
class kernel;

namespace detail {
class kernel_impl;

/// `&raw_kernel_name<Name>`: what every launch of a kernel name has in common.
using kernel_key = const char* (*)();

/// errc::invalid if the program has no such kernel.
kernel_id kernel_id_for(kernel_key key);
}  // namespace detail

class kernel_id : public detail::handle<kernel_id, const detail::kernel_type*> {
 public:
  kernel_id() = delete;

  const char* get_name() const noexcept;

 private:
  friend detail::impl_access;
  explicit kernel_id(const detail::kernel_type* type) noexcept : handle(type) {}
};

template <typename KernelName>
kernel_id get_kernel_id() {
  return detail::kernel_id_for(&detail::raw_kernel_name<KernelName>);
}
std::vector<kernel_id> get_kernel_ids();

bool is_compatible(const std::vector<kernel_id>& kernel_ids, const device& dev);
template <typename KernelName>
bool is_compatible(const device& dev) {
  return is_compatible({get_kernel_id<KernelName>()}, dev);
}

namespace info::kernel {
SLUICE_INFO_DESCRIPTOR(sycl::kernel, num_args, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::kernel, attributes, std::string);
SLUICE_INFO_DESCRIPTOR(sycl::kernel, function_name, std::string);
}  // namespace info::kernel

namespace info::kernel_device_specific {
#define SLUICE_KERNEL_DESCRIPTOR(descriptor, type)                                  \
  struct descriptor {                                                               \
    using return_type = type;                                                       \
    static return_type query(const sycl::kernel& subject, const sycl::device& dev); \
  }
SLUICE_KERNEL_DESCRIPTOR(global_work_size, range<3>);
SLUICE_KERNEL_DESCRIPTOR(work_group_size, std::size_t);
SLUICE_KERNEL_DESCRIPTOR(compile_work_group_size, range<3>);
SLUICE_KERNEL_DESCRIPTOR(preferred_work_group_size_multiple, std::size_t);
SLUICE_KERNEL_DESCRIPTOR(private_mem_size, std::size_t);
SLUICE_KERNEL_DESCRIPTOR(max_num_sub_groups, std::uint32_t);
SLUICE_KERNEL_DESCRIPTOR(compile_num_sub_groups, std::uint32_t);
SLUICE_KERNEL_DESCRIPTOR(max_sub_group_size, std::uint32_t);
SLUICE_KERNEL_DESCRIPTOR(compile_sub_group_size, std::uint32_t);
#undef SLUICE_KERNEL_DESCRIPTOR
}  // namespace info::kernel_device_specific

class kernel : public detail::shared_handle<kernel, detail::kernel_impl>,
               public detail::info_interface<kernel> {
 public:
  kernel() = delete;

  backend get_backend() const noexcept;
  context get_context() const;
  kernel_bundle<bundle_state::executable> get_kernel_bundle() const;

  using info_interface::get_info;
  template <typename Param>
  typename Param::return_type get_info(const device& dev) const {
    return Param::query(*this, dev);
  }

 private:
  friend detail::impl_access;
  explicit kernel(std::shared_ptr<detail::kernel_impl> impl) noexcept : handle(std::move(impl)) {}
};

}  // namespace sycl

template <>
struct std::hash<sycl::kernel_id> : sycl::detail::handle_hash {};
template <>
struct std::hash<sycl::kernel> : sycl::detail::handle_hash {};
