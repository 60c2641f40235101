#pragma once

#include <sycl/context.hpp>
#include <sycl/feature_macros.hpp>
