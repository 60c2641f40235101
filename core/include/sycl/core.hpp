#pragma once

// All of SYCL but interop. Programs include <sycl/sycl.hpp>.

#include <sycl/access.hpp>
#include <sycl/atomic.hpp>
#include <sycl/atomic_ref.hpp>
#include <sycl/context.hpp>
#include <sycl/device.hpp>
#include <sycl/device_copyable.hpp>
#include <sycl/device_selector.hpp>
#include <sycl/exception.hpp>
#include <sycl/functional.hpp>
#include <sycl/half.hpp>
#include <sycl/memory_model.hpp>
#include <sycl/multi_ptr.hpp>
#include <sycl/platform.hpp>
#include <sycl/property_list.hpp>
#include <sycl/span.hpp>
