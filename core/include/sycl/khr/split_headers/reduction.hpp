#pragma once

#include <sycl/feature_macros.hpp>
#include <sycl/functional.hpp>
#include <sycl/reduction.hpp>
