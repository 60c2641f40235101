#pragma once

#include <sycl/backend.hpp>
#include <sycl/core.hpp>
#include <sycl/interop_handle.hpp>

// Programs written for other implementations use these without including them.
#include <algorithm>
#include <atomic>
#include <bitset>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <sstream>
