#pragma once

#include "trace.hpp"

namespace sluice::tool {

/// Sentences on the waits and commands that the end of the run cut off, and on what held them up.
std::vector<std::string> explain_unfinished(const Process& process, std::size_t most);

}  // namespace sluice::tool
