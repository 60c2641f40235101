#pragma once

#include "trace.hpp"

namespace sluice::tool {

/// An instruction, as its program's or library's file numbers it.
struct CodeAddress {
  Text file;
  std::uint64_t address = 0;
  friend auto operator<=>(const CodeAddress&, const CodeAddress&) = default;
};

/// The calls that led to a kernel's first submission, innermost first.
using CallStack = std::vector<CodeAddress>;

/// Where a kernel was handed to a function of the program's that submits whatever it is given, its commands
/// get the line of that call. That takes debug information and addr2line; without them they keep the
/// submission's line. `stacks` is by Command::kernel.
void see_through_wrappers(Process& process, const std::map<std::uint64_t, CallStack>& stacks);

}  // namespace sluice::tool
