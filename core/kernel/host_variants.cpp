#include "core/kernel/host_variants.hpp"

#include <algorithm>

#include <sycl/detail/host_execution.hpp>

#include "backends/tbb/host_info.hpp"
#include "backends/tbb/kernel_frame.hpp"
#include "core/kernel/attributes.hpp"
#include "core/kernel/device_kernel.hpp"
#include "core/runtime/checker.hpp"
#include "support/environment.hpp"

namespace sluice {
namespace {

using sycl::detail::host_code;
using sycl::detail::kernel_form;
using sycl::detail::launch_shape;

std::size_t usable_vector_bits() {
  static const std::size_t bits = std::min<std::size_t>(
      backend::host_vector_bits(), environment_size("SLUICE_TBB_VECTOR_BITS").value_or(SIZE_MAX));
  return bits;
}

/// With room for the lanes that lie beyond the end.
bool has_small_ids(const launch_shape& shape) {
  constexpr std::size_t limit = (std::size_t{1} << 31) - (std::size_t{1} << 12);
  for (int d = 0; d != shape.dimensions; ++d) {
    if (shape.global[d] >= limit || shape.offset[d] >= limit - shape.global[d]) return false;
  }
  return true;
}

const host_code* choose_variant(std::span<const host_code> variants, kernel_form form,
                                const launch_shape& shape) {
  const std::size_t row =
      (form == kernel_form::range || form == kernel_form::single_task ? shape.global
                                                                      : shape.local)[shape.dimensions - 1];
  const auto found = std::ranges::find_if(variants, [&](const host_code& variant) {
    const auto& traits = variant.traits;
    return traits.vector_bits <= usable_vector_bits() && row >= traits.shortest_row &&
           (traits.needs_small_ids == 0 || has_small_ids(shape));
  });
  return found == variants.end() ? nullptr : &*found;
}

void run_variant(const sycl::detail::kernel_type& kernel, const backend::HostLaunch& launch) {
  const void* const closure = launch.closure.data();
  if (kernel.form != kernel_form::single_task) return kernel.run_on_host(closure, launch);
  const backend::KernelFrame frame(launch);
  if (launch.code == nullptr) return kernel.run_on_host(closure, launch);
  float unused_cost = 0;
  const sycl::detail::host_job job{closure, launch, 1, unused_cost, nullptr};
  const sycl::detail::host_span whole{0, 1};
  launch.code->run(&job, nullptr, &whole);
}

}  // namespace

std::uint32_t sub_group_size_on_tbb(const sycl::detail::kernel_type& kernel) {
  if (kernel.on_devices == nullptr) return 1;
  const sycl::detail::kernel_attributes* const attributes = attributes_on_tbb(kernel);
  const bool asks = attributes != nullptr && attributes->sub_group_size != 0;
  return asks ? static_cast<std::uint32_t>(attributes->sub_group_size)
              : kernel.on_devices->host_sub_group_size;
}

void run_on_tbb(const sycl::detail::kernel_type& kernel, std::span<const std::byte> closure,
                const launch_shape& shape, std::span<const backend::LocalSlot> guarded_slots) {
  backend::HostLaunch launch{shape};
  launch.closure = closure;
  launch.guarded_slots = guarded_slots;
  if (kernel.on_devices != nullptr) {
    launch.code = choose_variant(kernel.on_devices->host_variants, kernel.form, shape);
    launch.sub_group_size = sub_group_size_on_tbb(kernel);
  }
  const auto run = [&] { run_variant(kernel, launch); };
  if (Checker* checking = checker()) [[unlikely]]
    return checking->run_kernel(kernel.form, launch, run);
  run();
}

}  // namespace sluice
