#pragma once

#include "advice.hpp"

namespace sluice::tool {

/// For programs that move and order their data themselves: waits after small kernels, data that is copied
/// back and forth, and copies of pageable memory.
std::vector<Advice> advise_on_usm(const Trace& trace);

}  // namespace sluice::tool
