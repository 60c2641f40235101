#pragma once

// A compiler in SYCL mode defines the version itself.
#undef SYCL_LANGUAGE_VERSION
#define SYCL_LANGUAGE_VERSION 202012L

#define SYCL_IMPLEMENTATION_SLUICE 1
#define SYCL_FEATURE_SET_FULL 1

// The section tells sluice-c++ that a function which is only declared will have device code at link time.
#if defined(__SLUICE_OFFLOAD__) || defined(__SLUICE_TBB__)
#undef SYCL_EXTERNAL
#define SYCL_EXTERNAL [[clang::sycl_external]] __attribute__((section("sycl_external")))
#elif !defined(SYCL_EXTERNAL)
#define SYCL_EXTERNAL
#endif

// g++ does not know kernel attributes, and would warn of each.
#if !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic ignored_attributes "sycl::"
#endif

#define SYCL_KHR_DEFAULT_CONTEXT 1
#define SYCL_KHR_MAX_WORK_GROUP_QUERIES 1
#define SYCL_KHR_QUEUE_EMPTY_QUERY 1
#define SYCL_KHR_QUEUE_FLUSH 1

#define SYCL_EXT_ONEAPI_DEFAULT_CONTEXT 1
#define SYCL_EXT_ONEAPI_GRAPH 1
#define SYCL_EXT_ONEAPI_KERNEL_COMPILER 1
#define SYCL_EXT_ONEAPI_KERNEL_COMPILER_OPENCL 1
#define SYCL_EXT_ONEAPI_KERNEL_COMPILER_SPIRV 1

#define SYCL_EXT_INTEL_DEVICE_INFO 6
#define SYCL_EXT_INTEL_QUEUE_IMMEDIATE_COMMAND_LIST 1
#define SYCL_EXT_ONEAPI_ASYNC_MEMORY_ALLOC 1
#define SYCL_EXT_ONEAPI_DEVICE_ARCHITECTURE 1
#define SYCL_EXT_ONEAPI_DISCARD_QUEUE_EVENTS 1
#define SYCL_EXT_ONEAPI_ENQUEUE_BARRIER 1
#define SYCL_EXT_ONEAPI_ENQUEUE_FUNCTIONS 1
#define SYCL_EXT_ONEAPI_MAX_WORK_GROUP_QUERY 1
#define SYCL_EXT_ONEAPI_MEMCPY2D 1
#define SYCL_EXT_ONEAPI_NUM_COMPUTE_UNITS 1
#define SYCL_EXT_ONEAPI_PROD 1
#define SYCL_EXT_ONEAPI_QUEUE_EMPTY 1
#define SYCL_EXT_ONEAPI_QUEUE_PRIORITY 1
