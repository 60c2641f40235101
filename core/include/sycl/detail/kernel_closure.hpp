#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <sycl/detail/kernel_launch.hpp>
#include <sycl/kernel_handler.hpp>
#include <sycl/nd_item.hpp>

namespace sycl::detail {

/// One element of a tuple that is laid out alike in the host and device passes, and is trivially copyable.
template <std::size_t Index, typename T>
struct slot {
  T value;
};

template <typename Indices, typename... T>
struct slots;
template <std::size_t... Index, typename... T>
struct slots<std::index_sequence<Index...>, T...> : slot<Index, T>... {};

template <typename... T>
using pack = slots<std::index_sequence_for<T...>, T...>;

template <std::size_t Index, typename T>
constexpr T& slot_at(slot<Index, T>& element) noexcept {
  return element.value;
}
template <std::size_t Index, typename T>
constexpr const T& slot_at(const slot<Index, T>& element) noexcept {
  return element.value;
}

/// Calls a kernel whose last parameter is a kernel_handler.
template <typename Kernel>
struct with_kernel_handler {
  Kernel kernel;
  specialization_block constants;

  template <typename... Arguments>
  void operator()(Arguments&... arguments) const {
    kernel_handler handler(constants);
    kernel(arguments..., handler);
  }
};

template <typename Closure>
specialization_block& specializations_in(void* closure) {
  return static_cast<Closure*>(closure)->kernel.constants;
}

/// The value of kernel_type::specializations.
template <typename Closure, typename Kernel>
inline constexpr std::nullptr_t specialization_locator = nullptr;
template <typename Closure, typename Kernel>
inline constexpr auto specialization_locator<Closure, with_kernel_handler<Kernel>> =
    &specializations_in<Closure>;

/// All that a launch needs apart from its shape. `Position` is what the kernel's first argument is made as:
/// an item, id, nd_item or group, or void.
template <kernel_form Form, typename Position, typename Kernel, typename... Reductions>
struct kernel_closure : pack<Reductions...> {
  static constexpr kernel_form form = Form;
  using reduction_indices = std::index_sequence_for<Reductions...>;
  static constexpr std::size_t reduction_bytes = (Reductions::total_bytes + ... + 0);
  static constexpr std::size_t shared_reduction_bytes = (Reductions::shared_bytes + ... + 0);

  Kernel kernel;
};

/// The first argument of a kernel over a range.
template <typename Position, int Dimensions>
constexpr Position make_position(const id<Dimensions>& index, const range<Dimensions>& extent,
                                 const id<Dimensions>& offset) noexcept {
  if constexpr (std::is_same_v<Position, id<Dimensions>>) {
    return index + offset;
  } else {
    return index_factory::make<Position>(index + offset, extent, offset);
  }
}

/// Passes temporaries as lvalues, which is how kernels take their reducers, and may take anything else.
template <typename Kernel, typename... Arguments>
void call_kernel(const Kernel& kernel, Arguments&&... arguments) {
  kernel(arguments...);
}

}  // namespace sycl::detail
