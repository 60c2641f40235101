#pragma once

#include <sycl/event.hpp>
#include <sycl/feature_macros.hpp>
