#pragma once

#include <cstddef>

#include <sycl/detail/index_walk.hpp>
#include <sycl/detail/work_item.hpp>
#include <sycl/nd_item.hpp>

// How a function finds its work-item without being told. Where sluice-c++ inlines a kernel's calls, it hands
// each query the kernel's argument. Elsewhere the runtime keeps track.

#if defined(__SLUICE_OFFLOAD__) || defined(__SLUICE_VECTOR_CODE__)
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
void __sluice_enter_work_item(const void* item, int dimensions);
/// The item that was entered, if it has these dimensions; otherwise null.
const void* __sluice_this_work_item(int dimensions);
}
// NOLINTEND(bugprone-reserved-identifier)
#endif

namespace sycl::detail {

template <int Dimensions>
nd_item<Dimensions> make_nd_item(const id<Dimensions>& group_id, const range<Dimensions>& groups,
                                 const id<Dimensions>& local_id, const range<Dimensions>& local,
                                 const id<Dimensions>& offset, bool* synchronized) {
  return index_factory::make<nd_item<Dimensions>>(
      index_factory::make<group<Dimensions>>(group_id, groups, local_id, local, synchronized),
      group_id * id<Dimensions>(local) + local_id, offset);
}

/// What a kernel gets that has no nd_item of these dimensions.
template <int Dimensions>
nd_item<Dimensions> lone_work_item() {
  const auto one = range<Dimensions>::filled(1);
  return make_nd_item<Dimensions>({}, one, {}, one, {}, nullptr);
}

#if defined(__SLUICE_OFFLOAD__) || defined(__SLUICE_VECTOR_CODE__)

/// For the entry points, which pass the result straight to the kernel.
template <int Dimensions>
nd_item<Dimensions>& entered(nd_item<Dimensions>&& item) {
  __sluice_enter_work_item(&item, Dimensions);
  return item;
}

template <int Dimensions>
nd_item<Dimensions> running_nd_item() {
  const auto* const item = static_cast<const nd_item<Dimensions>*>(__sluice_this_work_item(Dimensions));
  return item != nullptr ? *item : lone_work_item<Dimensions>();
}

template <typename = void>
sub_group_place running_sub_group() {
#if defined(__SLUICE_VECTOR_CODE__)
  const auto id_on = __sluice_local_id;
  const auto size_on = __sluice_local_size;
#else
  const auto id_on = local_id_on;
  const auto size_on = local_size_on;
#endif
  return this_sub_group({0, (id_on(2) * size_on(1) + id_on(1)) * size_on(0) + id_on(0),
                         size_on(2) * size_on(1) * size_on(0), nullptr});
}

#else

/// Only a program that has a query pays for the runtime's keeping track.
template <typename Unused>
struct work_item_tracking_of {
  [[gnu::init_priority(101)]] static inline const work_item_tracking request{};
};

template <typename Unused = void>
tracked_work_item running_host_item() {
  static_cast<void>(&work_item_tracking_of<Unused>::request);
  return get_tracked_work_item();
}

template <int Dimensions>
nd_item<Dimensions> running_nd_item() {
  const tracked_work_item now = running_host_item<id<Dimensions>>();
  if (now.shape == nullptr || now.shape->dimensions != Dimensions) return lone_work_item<Dimensions>();
  const auto local = index_from<range<Dimensions>>(now.shape->local);
  const auto groups = index_from<range<Dimensions>>(now.shape->global) / local;
  return make_nd_item(delinearize(now.group, groups), groups, delinearize(now.item, local), local,
                      index_from<id<Dimensions>>(now.shape->offset), now.synchronized);
}

template <typename Unused = void>
sub_group_place running_sub_group() {
  const tracked_work_item now = running_host_item<Unused>();
  if (now.shape == nullptr) return {0, 1, 0, 1, 1};
  return this_sub_group({now.group, now.item, now.group_size, now.synchronized});
}

#endif

}  // namespace sycl::detail
