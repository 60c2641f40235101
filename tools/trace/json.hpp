#pragma once

#include <iosfwd>

#include "trace.hpp"

/// Chrome's trace format, as docs/trace-format.md describes our use of it.
namespace sluice::tool {

inline constexpr std::string_view json_format_name = "sluice-trace";
inline constexpr int json_format_version = 1;

void write_json(const Trace& trace, std::ostream& out);

/// Adds the file's processes to `trace`. Throws Failure.
void read_json(std::istream& in, Trace& trace);

}  // namespace sluice::tool
