#pragma once

#include <sycl/feature_macros.hpp>
#include <sycl/multi_ptr.hpp>
