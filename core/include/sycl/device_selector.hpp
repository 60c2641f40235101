#pragma once

#include <functional>
#include <type_traits>
#include <vector>

#include <sycl/aspect.hpp>
#include <sycl/device.hpp>

namespace sycl {

// Functions, so that they have one type: programs write `use_gpu ? gpu_selector_v : cpu_selector_v`.
int default_selector_v(const device& dev);
int cpu_selector_v(const device& dev);
int gpu_selector_v(const device& dev);
int accelerator_selector_v(const device& dev);

/// The base of SYCL 1.2.1's selectors.
class device_selector {
 public:
  virtual ~device_selector();
  virtual int operator()(const device& dev) const = 0;
  virtual device select_device() const;
};

namespace detail {

using selector_function = int (*)(const device&);

/// The visible device with the highest score; errc::runtime if every score is negative.
device select_by_score(const std::function<int(const device&)>& score);
/// What the standard selector for `type` chooses. It loads no driver where the TBB device is sure to win.
device select_by_type(info::device_type type);

struct aspect_scorer {
  std::vector<aspect> required;
  std::vector<aspect> denied;

  int operator()(const device& dev) const;
};

template <typename DeviceSelector>
device select_device(const DeviceSelector& selector) {
  if constexpr (std::is_base_of_v<device_selector, DeviceSelector>) {
    return selector.select_device();
  } else if constexpr (std::is_same_v<std::decay_t<DeviceSelector>, selector_function>) {
    // Compared here, because a function may have another address inside the library.
    const selector_function score = selector;
    if (score == default_selector_v) return select_by_type(info::device_type::automatic);
    if (score == cpu_selector_v) return select_by_type(info::device_type::cpu);
    if (score == gpu_selector_v) return select_by_type(info::device_type::gpu);
    if (score == accelerator_selector_v) return select_by_type(info::device_type::accelerator);
    return select_by_score(score);
  } else {
    return select_by_score(std::cref(selector));
  }
}

}  // namespace detail

class default_selector : public device_selector {
 public:
  int operator()(const device& dev) const override { return default_selector_v(dev); }
};
class cpu_selector : public device_selector {
 public:
  int operator()(const device& dev) const override { return cpu_selector_v(dev); }
};
class gpu_selector : public device_selector {
 public:
  int operator()(const device& dev) const override { return gpu_selector_v(dev); }
};
class accelerator_selector : public device_selector {
 public:
  int operator()(const device& dev) const override { return accelerator_selector_v(dev); }
};

inline detail::aspect_scorer aspect_selector(const std::vector<aspect>& aspect_list,
                                             const std::vector<aspect>& deny_list = {}) {
  return {aspect_list, deny_list};
}
template <typename... Aspects, std::enable_if_t<(std::is_same_v<Aspects, aspect> && ...), int> = 0>
detail::aspect_scorer aspect_selector(aspect first, Aspects... others) {
  return {{first, others...}, {}};
}
template <aspect... Aspects>
detail::aspect_scorer aspect_selector() {
  return {{Aspects...}, {}};
}

template <typename DeviceSelector, detail::if_device_selector<DeviceSelector>>
device::device(const DeviceSelector& selector) : device(detail::select_device(selector)) {}

}  // namespace sycl
