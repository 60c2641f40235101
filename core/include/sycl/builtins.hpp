#pragma once

#include <sycl/builtins/geometric.hpp>
#include <sycl/builtins/integer.hpp>
#include <sycl/builtins/math.hpp>
#include <sycl/builtins/relational.hpp>

#undef SLUICE_BUILTIN
#undef SLUICE_BUILTIN_TAKING
