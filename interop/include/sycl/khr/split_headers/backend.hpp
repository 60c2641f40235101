#pragma once

#include <sycl/backend.hpp>
#include <sycl/feature_macros.hpp>
