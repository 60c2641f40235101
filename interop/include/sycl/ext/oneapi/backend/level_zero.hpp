#pragma once

#include <sycl/backend/level_zero.hpp>
