#pragma once

#include "trace.hpp"

/// How things are written for people.
namespace sluice::tool {

std::string duration_text(Time time);
std::string bytes_text(std::uint64_t bytes);
std::string percent_text(Time part, Time whole);
/// "1 copy", "3 copies". The plural is the singular with an s unless it is given.
std::string count_text(std::size_t count, std::string_view singular, std::string_view plural = {});

/// "solver.cpp:12", without the folder.
std::string site_text(const Site& site);
std::string place_text(Text device);
std::string direction_text(const Command& transfer);
/// Its name; failing that its number and where it was made.
std::string buffer_text(const Process& process, std::uint32_t memory);
/// A kernel's name, "copy grid", "host accessor on grid" and so on.
std::string title_text(const Process& process, const Command& command);
std::string title_text(const Build& build);
std::string process_text(const Process& process);

/// With control characters as spaces, so that a name can neither break a line nor steer the terminal.
std::string printable(std::string_view text);

}  // namespace sluice::tool
