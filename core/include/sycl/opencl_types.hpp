#pragma once

#include <cstdint>

#include <sycl/half.hpp>
#include <sycl/vec.hpp>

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

// Its vectors, such as cl_float4.
#define SLUICE_OPENCL_ALIASES(name, T) SLUICE_SIZED_ALIASES(cl_##name, vec, T)
SLUICE_ALIASED_ELEMENTS(SLUICE_OPENCL_ALIASES)
#undef SLUICE_OPENCL_ALIASES
}  // namespace sycl

// Programs expect the host's scalars of <CL/cl.h> from <sycl/sycl.hpp>, which does not include it. That
// header declares the same types, before or after this one.
using sycl::cl_char, sycl::cl_uchar, sycl::cl_short, sycl::cl_ushort, sycl::cl_int, sycl::cl_uint,
    sycl::cl_long, sycl::cl_ulong, sycl::cl_float, sycl::cl_double;
using cl_bool = cl_uint;
