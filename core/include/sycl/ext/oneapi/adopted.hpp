#pragma once

#include <sycl/atomic_ref.hpp>
#include <sycl/functional.hpp>
#include <sycl/group_algorithm.hpp>
#include <sycl/memory_model.hpp>
#include <sycl/reduction.hpp>

// The names that parts of SYCL 2020 had while they were extensions.

namespace sycl::ext::oneapi {

using sycl::bit_and;
using sycl::bit_or;
using sycl::bit_xor;
using sycl::maximum;
using sycl::minimum;
using sycl::multiplies;
using sycl::plus;

using sycl::has_known_identity;
using sycl::has_known_identity_v;
using sycl::known_identity;
using sycl::known_identity_v;
using sycl::reduction;

using sycl::atomic_fence;
using sycl::atomic_ref;
using sycl::memory_order;
using sycl::memory_order_acq_rel;
using sycl::memory_order_acquire;
using sycl::memory_order_relaxed;
using sycl::memory_order_release;
using sycl::memory_order_seq_cst;
using sycl::memory_scope;
using sycl::memory_scope_device;
using sycl::memory_scope_sub_group;
using sycl::memory_scope_system;
using sycl::memory_scope_work_group;
using sycl::memory_scope_work_item;

using sycl::sub_group;

template <typename Group, sycl::detail::if_group<Group> = 0>
bool leader(Group g) {
  return g.leader();
}

template <typename Group, typename... Arguments>
auto broadcast(Group g, Arguments... arguments) -> decltype(sycl::group_broadcast(g, arguments...)) {
  return sycl::group_broadcast(g, arguments...);
}

/// One name served for a value of each work-item, and for a sequence between two pointers.
#define SLUICE_GROUP_ALGORITHM(name, over_group)                                                   \
  template <typename Group, typename First, typename... Others, sycl::detail::if_group<Group> = 0> \
  auto name(Group g, First first, Others... others) {                                              \
    if constexpr (std::is_pointer_v<decltype(+first)>) {                                           \
      return sycl::joint_##name(g, first, others...);                                              \
    } else {                                                                                       \
      return sycl::over_group(g, first, others...);                                                \
    }                                                                                              \
  }
SLUICE_GROUP_ALGORITHM(all_of, all_of_group)
SLUICE_GROUP_ALGORITHM(any_of, any_of_group)
SLUICE_GROUP_ALGORITHM(none_of, none_of_group)
SLUICE_GROUP_ALGORITHM(reduce, reduce_over_group)
SLUICE_GROUP_ALGORITHM(exclusive_scan, exclusive_scan_over_group)
SLUICE_GROUP_ALGORITHM(inclusive_scan, inclusive_scan_over_group)
#undef SLUICE_GROUP_ALGORITHM

}  // namespace sycl::ext::oneapi
