#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

namespace sluice {

/// The variable's text as it stands; nothing if it is unset or empty.
std::optional<std::string> environment_text(const char* name);

/// The variable's text in lower case, without surrounding spaces.
std::optional<std::string> environment_keyword(const char* name);

/// True if the variable is set to anything but 0, false, off or no.
bool environment_flag(const char* name);

/// A count with an optional K, M or G (powers of 1024). Anything else gets a warning and counts as unset.
std::optional<std::size_t> environment_size(const char* name);

/// This process's rank, if an MPI launcher or Slurm started it.
std::optional<int> mpi_rank();

/// The folder of the runtime's loadable libraries: `sluice`, beside the runtime's own file.
std::filesystem::path plugin_directory();

}  // namespace sluice
