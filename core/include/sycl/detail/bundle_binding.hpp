#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <sycl/detail/kernel_launch.hpp>
#include <sycl/kernel_handler.hpp>

namespace sycl::detail {

class context_impl;
class device_impl;
class kernel_bundle_impl;

/// A value given to a specialization constant.
struct specialization {
  const void* id;
  std::uint64_t key;
  std::shared_ptr<const void> value;
  std::size_t bytes;
};

template <auto& SpecName>
specialization make_specialization(specialization_t<SpecName> value) {
  return {&SpecName, specialization_key<SpecName>(),
          std::make_shared<specialization_t<SpecName>>(std::move(value)), sizeof(value)};
}

/// Where a command group's kernel gets its specialization constants: from values set in the handler, or from
/// a kernel bundle. Asking for both is errc::invalid.
class bundle_binding {
 public:
  bool empty() const noexcept { return !bundle_ && !values_; }

  void use(std::shared_ptr<kernel_bundle_impl> bundle);
  void set(specialization constant);
  /// Those set in the handler; null if none.
  const specialization_values* values() const;

  /// Checks that the kernel may run from the bundle, and writes the values into its closure, which is good
  /// for as long as the result is kept. An empty binding needs no call.
  std::shared_ptr<const void> bind(const kernel_type& kernel, void* closure, context_impl& context,
                                   const device_impl& device) const;

 private:
  std::shared_ptr<kernel_bundle_impl> bundle_;
  std::shared_ptr<specialization_values> values_;
};

}  // namespace sycl::detail
