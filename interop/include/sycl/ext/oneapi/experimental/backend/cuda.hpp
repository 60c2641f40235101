#pragma once

// Asks for the types of Khronos's draft CUDA backend specification, if no other SYCL header came first.
#if !defined(SYCL_EXT_ONEAPI_BACKEND_CUDA_EXPERIMENTAL) && !defined(SYCL_EXT_ONEAPI_BACKEND_CUDA)
#define SYCL_EXT_ONEAPI_BACKEND_CUDA_EXPERIMENTAL 1
#endif

#include <sycl/backend/cuda.hpp>
