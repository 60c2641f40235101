#pragma once

#include <sycl/backend.hpp>
#include <sycl/core.hpp>
#include <sycl/interop_handle.hpp>
