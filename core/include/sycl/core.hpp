#pragma once

// All of SYCL but interop. Programs include <sycl/sycl.hpp>.

#include <sycl/access.hpp>
#include <sycl/memory_model.hpp>
