#pragma once

#include <sycl/feature_macros.hpp>
#include <sycl/span.hpp>
