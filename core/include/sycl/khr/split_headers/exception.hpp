#pragma once

#include <sycl/exception.hpp>
#include <sycl/feature_macros.hpp>
