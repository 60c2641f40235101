#include "core/kernel/attributes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include <sycl/detail/aspect_name.hpp>

#include "core/device/device_impl.hpp"
#include "core/kernel/device_kernel.hpp"
#include "core/kernel/name.hpp"
#include "core/runtime/errors.hpp"

namespace sluice {
namespace {

using sycl::detail::device_impl;
using sycl::detail::device_target;
using sycl::detail::kernel_attributes;

std::vector<sycl::aspect> aspects_among(std::uint64_t bits) {
  std::vector<sycl::aspect> aspects;
  for (; bits != 0; bits &= bits - 1) aspects.push_back(static_cast<sycl::aspect>(std::countr_zero(bits)));
  return aspects;
}

bool takes_work_group(const backend::DeviceInfo& info, std::span<const std::uint64_t> extents) {
  std::uint64_t items = 1;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    const std::uint64_t extent = extents[extents.size() - 1 - axis];
    if (extent > info.max_work_item_sizes[axis]) return false;
    items *= extent;
  }
  return items <= info.max_work_group_size;
}

}  // namespace

const kernel_attributes* attributes_on_tbb(const sycl::detail::kernel_type& kernel) {
  if (kernel.on_devices == nullptr || kernel.on_devices->attributes == nullptr) return nullptr;
  const sycl::detail::attributes_by_target& by_target = *kernel.on_devices->attributes;
  if (const auto own = by_target.find(device_target::tbb); own != by_target.end()) return &own->second;
  // The host pass reads no attributes, so for its code another target's stand in.
  return kernel.on_devices->host_variants.empty() ? &by_target.begin()->second : nullptr;
}

const kernel_attributes* attributes_of(const sycl::detail::kernel_type& kernel, const device_impl& device) {
  if (device.is_tbb()) return attributes_on_tbb(kernel);
  if (kernel.on_devices == nullptr || kernel.on_devices->attributes == nullptr) return nullptr;
  const sycl::detail::attributes_by_target& by_target = *kernel.on_devices->attributes;
  const auto found =
      by_target.find(device.accepts(backend::Language::ptx) ? device_target::ptx : device_target::spirv);
  return found == by_target.end() ? nullptr : &found->second;
}

std::optional<std::string> unmet_attribute(const kernel_attributes& attributes, const device_impl& device) {
  for (const sycl::aspect aspect : aspects_among(attributes.aspects)) {
    if (device.has(aspect)) continue;
    return fmt::format("device_has asks for aspect::{}, which the device lacks",
                       sycl::detail::aspect_name(aspect));
  }
  const backend::DeviceInfo& info = device.info();
  if (!takes_work_group(info, attributes.work_group_size)) {
    return fmt::format("reqd_work_group_size({}) is too large for the device, which takes {} work-items",
                       fmt::join(attributes.work_group_size, ", "), info.max_work_group_size);
  }
  const std::uint64_t size = attributes.sub_group_size;
  if (size != 0 && std::ranges::count(info.sub_group_sizes, size) == 0) {
    return fmt::format("it has reqd_sub_group_size({}), and the device's sub-group sizes are {{{}}}", size,
                       fmt::join(info.sub_group_sizes, ", "));
  }
  return std::nullopt;
}

void fit_to_attributes(const sycl::detail::kernel_type& kernel, const device_impl& device,
                       sycl::detail::launch_shape& shape) {
  using sycl::detail::fail;
  using sycl::detail::kernel_form;
  const kernel_attributes* attributes = attributes_of(kernel, device);
  if (attributes == nullptr) return;
  if (const auto obstacle = unmet_attribute(*attributes, device)) {
    fail(sycl::errc::kernel_not_supported, "the kernel {} cannot run on {}: {}", kernel_display_name(kernel),
         device.label(), *obstacle);
  }

  const std::vector<std::uint64_t>& required = attributes->work_group_size;
  if (required.empty() || kernel.form == kernel_form::single_task || kernel.form == kernel_form::range)
    return;
  const std::span local(shape.local, static_cast<std::size_t>(shape.dimensions));
  if (shape.local_is_open && required.size() == local.size()) {
    for (std::size_t d = 0; d < local.size(); ++d) {
      local[d] = required[d];
      if (__builtin_mul_overflow(shape.global[d], local[d], &shape.global[d])) shape.global[d] = SIZE_MAX;
    }
  }
  if (!std::ranges::equal(local, required)) {
    fail(sycl::errc::nd_range,
         "the kernel {} has reqd_work_group_size({}), and is launched in work-groups of {{{}}}",
         kernel_display_name(kernel), fmt::join(required, ", "), fmt::join(local, ", "));
  }
}

std::string spelled(const kernel_attributes& attributes) {
  std::vector<std::string> words;
  const auto add = [&](const char* name, const auto& arguments) {
    if (!arguments.empty()) words.push_back(fmt::format("{}({})", name, fmt::join(arguments, ",")));
  };
  add("reqd_work_group_size", attributes.work_group_size);
  add("work_group_size_hint", attributes.work_group_size_hint);
  if (attributes.sub_group_size != 0) add("reqd_sub_group_size", std::vector{attributes.sub_group_size});
  if (!attributes.vector_type_hint.empty()) add("vec_type_hint", std::vector{attributes.vector_type_hint});
  std::vector<std::string> aspects;
  for (const sycl::aspect aspect : aspects_among(attributes.aspects))
    aspects.push_back(fmt::format("aspect::{}", sycl::detail::aspect_name(aspect)));
  add("device_has", aspects);
  return fmt::to_string(fmt::join(words, " "));
}

}  // namespace sluice
