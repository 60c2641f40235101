#pragma once

#include <sycl/feature_macros.hpp>
