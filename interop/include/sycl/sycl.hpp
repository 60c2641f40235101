#pragma once

#include <sycl/core.hpp>
