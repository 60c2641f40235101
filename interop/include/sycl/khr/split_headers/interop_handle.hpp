#pragma once

#include <sycl/feature_macros.hpp>
#include <sycl/interop_handle.hpp>
