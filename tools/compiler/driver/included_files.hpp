#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "tools/compiler/support/options.hpp"

/// The headers that a device pass reads, which build tools would not learn of from the host pass.
namespace sluice::compiler {

using IncludedFiles = std::set<std::string>;

/// Makes clang add the name of every header to the file.
Arguments listing_options(const std::filesystem::path& list);
IncludedFiles read_listing(const std::filesystem::path& list);

/// Adds the files to the dependencies that the options ask clang to write, if they ask for any.
Arguments dependency_options(const IncludedFiles& files, const Options& options);

/// A line of preprocessed text that names a file and means nothing else.
std::string line_marker(std::string_view file);

}  // namespace sluice::compiler
