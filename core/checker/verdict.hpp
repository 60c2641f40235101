#pragma once

#include <string>

#include "core/checker/mark.hpp"

/// Which faults are printed, and how a process with faults ends. Needs the Lock.
namespace sluice::check {

enum class Fault : std::uint8_t { race, address, unwritten, divergence };

/// True once for each fault and pair of lines, unless SLUICE_CHECK_IGNORE names one of them.
bool is_to_be_reported(Fault fault, Line one, Line other);

/// To standard error. From now on the process ends with status 66, even if the fault makes it crash.
void print_report(const std::string& text);
/// Under SLUICE_CHECK_STOP: traps into the debugger, or without one ends the process.
void stop_if_asked();

/// Ends the process, when the checker cannot go on.
[[noreturn]] void give_up(const char* reason);

}  // namespace sluice::check
