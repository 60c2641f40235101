#pragma once

#include <iosfwd>

#include "trace.hpp"

namespace sluice::tool {

/// One HTML file, with the trace and all that draws it (the files of page/) inside.
void write_page(const Trace& trace, const std::string& report, std::ostream& out);

}  // namespace sluice::tool
