#pragma once

#include <sycl/device.hpp>
#include <sycl/device_selector.hpp>
#include <sycl/feature_macros.hpp>
