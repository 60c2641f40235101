#pragma once

#include <sycl/builtins.hpp>
#include <sycl/feature_macros.hpp>
