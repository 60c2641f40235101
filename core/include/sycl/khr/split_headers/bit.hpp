#pragma once

#include <sycl/detail/type_traits.hpp>
#include <sycl/feature_macros.hpp>
