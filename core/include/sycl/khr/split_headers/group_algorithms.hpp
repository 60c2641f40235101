#pragma once

#include <sycl/feature_macros.hpp>
#include <sycl/group_algorithm.hpp>
