#pragma once

#include <sycl/accessor.hpp>
#include <sycl/feature_macros.hpp>
#include <sycl/host_accessor.hpp>
#include <sycl/local_accessor.hpp>
