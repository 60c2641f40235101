// The parts of the C and C++ libraries that kernels may call. sluice-c++ compiles this for a device when a
// kernel needs any of it. It includes no system header, which keeps that quick.

#define EXPORT [[clang::sycl_external]]
#define C_FUNCTION(result, name, ...) extern "C" { EXPORT result name(__VA_ARGS__); } result name(__VA_ARGS__)

using size_t = __SIZE_TYPE__;

#include "math.inc"
#include "complex.inc"
#include "strings.inc"
#include "utilities.inc"
