#pragma once

// All of this backend's interop is in <sycl/sycl.hpp>. The driver's own header is the program's to include.
#include <sycl/sycl.hpp>
