#pragma once

#include <sycl/feature_macros.hpp>
#include <sycl/property_list.hpp>
