#pragma once

#include <cstdint>

#include <sycl/detail/kernel_closure.hpp>
#include <sycl/detail/with_properties.hpp>

namespace sycl::detail {

/// sluice-c++'s plugin for clang gives `hash` a value that only this kernel has, and the same in every pass.
template <typename Name, typename Function, typename Closure>
struct kernel_identity {
  enum : std::uint64_t { hash };
};

template <typename Name, std::uint64_t Hash>
class kernel_symbol;

template <typename Name, typename Identity>
struct identified_kernel {
  static_assert(Identity::hash != 0, "Only sluice-c++ can compile device code.");
  using symbol = kernel_symbol<Name, Identity::hash>;
};

template <typename Kernel>
struct users_function {
  using type = Kernel;
};
template <typename Kernel>
struct users_function<with_kernel_handler<Kernel>> : users_function<Kernel> {};
template <typename Kernel, typename Given>
struct users_function<with_properties<Kernel, Given>> : users_function<Kernel> {};

/// The `__builtin_sycl_unique_stable_name` of this type is the kernel's symbol on every device.
template <typename Name, typename Closure>
using device_symbol = typename identified_kernel<
    Name, kernel_identity<Name, typename users_function<decltype(Closure::kernel)>::type, Closure>>::symbol;

}  // namespace sycl::detail
