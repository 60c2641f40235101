#include <algorithm>
#include <typeinfo>

#include <sycl/device_selector.hpp>

#include "core/kernel/registry.hpp"
#include "core/platform/discovery.hpp"
#include "core/runtime/checker.hpp"
#include "core/runtime/errors.hpp"

namespace sycl {
namespace detail {
namespace {

// The default selector's policy is these two functions.

/// A device that can run the program's C++ kernels beats any that cannot, and one that has their sub-group
/// size any that has not. Of equals, only a GPU beats the TBB device.
int preference(const device_impl& device) {
  const bool is_gpu = device.has(aspect::gpu);
  if (!device.is_tbb() && !sluice::program_runs_on(device)) return is_gpu ? 20 : 10;
  const int rank = is_gpu ? 400 : device.is_tbb() ? 300 : 200;
  return sluice::lacks_required_sub_groups(device) ? rank / 4 : rank;
}

/// Whether preference() is known to be highest for the TBB device, without a look at any other.
bool tbb_device_is_unbeatable() { return !sluice::program_has_device_code(); }

int score_for_type(const device& dev, info::device_type type) {
  const device_impl& impl = *impl_access::impl(dev);
  // Under the checker, the TBB device stands in for the one that the program was written for.
  const bool fits = type == info::device_type::automatic || type == impl.type() || sluice::checker();
  return fits ? preference(impl) : -1;
}

std::string_view noun_for(info::device_type type) {
  switch (type) {
    case info::device_type::cpu: return "CPU device";
    case info::device_type::gpu: return "GPU device";
    case info::device_type::accelerator: return "accelerator";
    default: return "device";
  }
}

device best_of_all(const std::function<int(const device&)>& score, std::string_view wanted) {
  device_impl* best = nullptr;
  int best_score = -1;
  for (device_impl* candidate : visible_devices()) {
    if (const int own = score(candidate->handle()); own > best_score) {
      best = candidate;
      best_score = own;
    }
  }
  if (best) return best->handle();

  std::string situation;
  for (const auto kind : all_backends) {
    for (const device_impl* rejected : visible_devices(kind))
      situation += "\n  rejected " + rejected->label();
    if (const std::string why = why_no_devices(kind); !why.empty()) {
      situation += fmt::format("\n  {}: {}", name_of(kind), why);
    }
  }
  fail(errc::runtime, "no {} is available:{}", wanted, situation);
}

}  // namespace

device select_by_score(const std::function<int(const device&)>& score) {
  return best_of_all(score, "device that the selector accepts");
}

device select_by_type(info::device_type type) {
  if (type == info::device_type::cpu ||
      (type == info::device_type::automatic && tbb_device_is_unbeatable())) {
    const auto& tbb = visible_devices(sluice::backend::Kind::tbb);
    if (!tbb.empty() && !sluice::lacks_required_sub_groups(*tbb.front())) return tbb.front()->handle();
  }
  return best_of_all([type](const device& dev) { return score_for_type(dev, type); }, noun_for(type));
}

int aspect_scorer::operator()(const device& dev) const {
  const auto has = [&](aspect wanted) { return dev.has(wanted); };
  return std::ranges::all_of(required, has) && std::ranges::none_of(denied, has) ? default_selector_v(dev)
                                                                                 : -1;
}

}  // namespace detail

int default_selector_v(const device& dev) {
  return detail::score_for_type(dev, info::device_type::automatic);
}
int cpu_selector_v(const device& dev) { return detail::score_for_type(dev, info::device_type::cpu); }
int gpu_selector_v(const device& dev) { return detail::score_for_type(dev, info::device_type::gpu); }
int accelerator_selector_v(const device& dev) {
  return detail::score_for_type(dev, info::device_type::accelerator);
}

device_selector::~device_selector() = default;

device device_selector::select_device() const {
  // The exact type matters: a class derived from a standard selector may score otherwise.
  const std::type_info& type = typeid(*this);
  if (type == typeid(default_selector)) return detail::select_by_type(info::device_type::automatic);
  if (type == typeid(cpu_selector)) return detail::select_by_type(info::device_type::cpu);
  return detail::select_by_score(std::cref(*this));
}

}  // namespace sycl
