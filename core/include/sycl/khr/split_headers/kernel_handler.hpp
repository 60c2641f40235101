#pragma once

#include <sycl/feature_macros.hpp>
#include <sycl/kernel_handler.hpp>
