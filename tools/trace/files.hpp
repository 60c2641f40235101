#pragma once

#include <filesystem>

#include "trace.hpp"

/// Each function throws Failure, naming the file.
namespace sluice::tool {

/// Adds a JSON trace, or a folder of journals, to `trace`.
void load(const std::filesystem::path& path, Trace& trace);

enum class RunEnded { just_now, long_ago };

/// What is unfinished lasts until now if the run has just ended or goes on, and otherwise until its last
/// event.
void load_journals(const std::filesystem::path& folder, RunEnded ended, Trace& trace);

/// Writes the page if the name ends in .html or .htm, and JSON otherwise. An existing file is replaced only
/// by a whole one.
void save(const Trace& trace, const std::filesystem::path& path, std::size_t top);

}  // namespace sluice::tool
