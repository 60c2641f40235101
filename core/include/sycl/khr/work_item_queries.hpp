#pragma once

#include <sycl/ext/oneapi/free_function_queries.hpp>
#include <sycl/feature_macros.hpp>

namespace sycl::khr {

using ext::oneapi::experimental::this_group;
using ext::oneapi::experimental::this_nd_item;
using ext::oneapi::experimental::this_sub_group;

}  // namespace sycl::khr
