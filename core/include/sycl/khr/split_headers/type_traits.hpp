#pragma once

#include <sycl/aspect.hpp>
#include <sycl/device_copyable.hpp>
#include <sycl/feature_macros.hpp>
#include <sycl/functional.hpp>
#include <sycl/group.hpp>
#include <sycl/multi_ptr.hpp>
#include <sycl/property_list.hpp>
