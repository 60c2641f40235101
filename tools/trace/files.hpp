#pragma once

#include <filesystem>

#include "trace.hpp"

/// Each function throws Failure, naming the file.
namespace sluice::tool {

/// Adds a JSON trace, or a folder of journals, to `trace`.
void load(const std::filesystem::path& path, Trace& trace);

/// Adds the journals of a run whose end is known.
void load_journals(const std::filesystem::path& folder, std::optional<Time> ended, Trace& trace);

/// Writes the page if the name ends in .html or .htm, and JSON otherwise. An existing file is replaced only
/// by a whole one.
void save(const Trace& trace, const std::filesystem::path& path, std::size_t top);

}  // namespace sluice::tool
