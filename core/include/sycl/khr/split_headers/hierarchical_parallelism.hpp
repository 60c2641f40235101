#pragma once

#include <sycl/feature_macros.hpp>
#include <sycl/h_item.hpp>
#include <sycl/private_memory.hpp>
