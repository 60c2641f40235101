#pragma once

#include <cstdint>

#include <sycl/half.hpp>

/// The scalar types of OpenCL C.
namespace sycl::opencl {

using cl_bool = bool;
using cl_char = std::int8_t;
using cl_uchar = std::uint8_t;
using cl_short = std::int16_t;
using cl_ushort = std::uint16_t;
using cl_int = std::int32_t;
using cl_uint = std::uint32_t;
using cl_long = std::int64_t;
using cl_ulong = std::uint64_t;
using cl_half = half;
using cl_float = float;
using cl_double = double;

}  // namespace sycl::opencl

// Where SYCL 1.2.1 had them. Not cl_bool and cl_half, which would clash with other types of <CL/cl.h>.
namespace sycl {
using opencl::cl_char, opencl::cl_uchar, opencl::cl_short, opencl::cl_ushort, opencl::cl_int, opencl::cl_uint,
    opencl::cl_long, opencl::cl_ulong, opencl::cl_float, opencl::cl_double;
}  // namespace sycl
