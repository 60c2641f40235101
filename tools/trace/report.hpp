#pragma once

#include "trace.hpp"

namespace sluice::tool {

/// Where the time went, and what might be done about it. Each list has at most `top` entries.
std::string report(const Trace& trace, std::size_t top);

}  // namespace sluice::tool
