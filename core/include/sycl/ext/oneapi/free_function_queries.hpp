#pragma once

#include <sycl/detail/this_work_item.hpp>

namespace sycl::ext::oneapi {

namespace this_work_item {

template <int Dimensions>
nd_item<Dimensions> get_nd_item() {
  return sycl::detail::running_nd_item<Dimensions>();
}

template <int Dimensions>
group<Dimensions> get_work_group() {
  return get_nd_item<Dimensions>().get_group();
}

/// A template, so that it counts as a query only where it is called.
template <typename Unused = void>
sycl::sub_group get_sub_group() {
  return sycl::detail::index_factory::make<sycl::sub_group>(sycl::detail::running_sub_group<Unused>());
}

}  // namespace this_work_item

// The extension's earlier names.
namespace experimental {

template <int Dimensions>
nd_item<Dimensions> this_nd_item() {
  return this_work_item::get_nd_item<Dimensions>();
}

template <int Dimensions>
group<Dimensions> this_group() {
  return this_work_item::get_work_group<Dimensions>();
}

template <typename Unused = void>
sycl::sub_group this_sub_group() {
  return this_work_item::get_sub_group<Unused>();
}

}  // namespace experimental
}  // namespace sycl::ext::oneapi
