#include "tools/compiler/driver/included_files.hpp"

#include <sstream>

namespace sluice::compiler {

Arguments listing_options(const std::filesystem::path& list) {
  return {"-Xclang", "-sys-header-deps", "-Xclang", "-header-include-file", "-Xclang", list};
}

IncludedFiles read_listing(const std::filesystem::path& list) {
  IncludedFiles files;
  std::istringstream lines(std::filesystem::exists(list) ? read_file(list) : "");
  for (std::string line; std::getline(lines, line);) {
    // clang writes a backslash before each backslash and quote.
    std::string name;
    for (std::size_t i = 0; i < line.size(); ++i)
      name += line[i] == '\\' && i + 1 < line.size() ? line[++i] : line[i];
    files.insert(std::move(name));
  }
  return files;
}

Arguments dependency_options(const IncludedFiles& files, const Options& options) {
  Arguments entries;
  const bool wants_all = options.has("-M -MD -Wp,-MD,*");
  if (!wants_all && !options.has("-MM -MMD -Wp,-MMD,*")) return entries;
  for (const std::string& file : files) {
    const bool is_the_systems = file.starts_with("/usr/") || file.find("/include/sycl/") != std::string::npos;
    if (wants_all || !is_the_systems) entries.insert(entries.end(), {"-Xclang", "-fdepfile-entry=" + file});
  }
  return entries;
}

std::string line_marker(std::string_view file) {
  std::string line = "# 1 \"";
  for (const char c : file) line += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return line + "\"\n";
}

}  // namespace sluice::compiler
