#pragma once

#include <sycl/buffer.hpp>
#include <sycl/feature_macros.hpp>
