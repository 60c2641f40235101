#pragma once

#include <filesystem>

#include "trace.hpp"

namespace sluice::tool {

/// Reads one process's journal, also of a process that died or is still running. What had not finished lasts
/// until `ended`, or if that is unknown until the journal's last event. Throws Failure.
Process read_journal(const std::filesystem::path& file, std::optional<Time> ended);

}  // namespace sluice::tool
