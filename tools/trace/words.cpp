#include "words.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sluice::tool {
namespace {

/// With three significant digits, in the largest unit that fits.
std::string scaled_text(double value, double step, std::initializer_list<std::string_view> units) {
  const auto* unit = units.begin();
  for (; value >= step && unit + 1 != units.end(); ++unit) value /= step;
  const int decimals = unit == units.begin() || value >= 100 ? 0 : value >= 10 ? 1 : 2;
  return fmt::format("{:.{}f} {}", value, decimals, *unit);
}

}  // namespace

std::string duration_text(Time time) {
  return scaled_text(static_cast<double>(time), 1000, {"ns", "us", "ms", "s"});
}

std::string bytes_text(std::uint64_t bytes) {
  return scaled_text(static_cast<double>(bytes), 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
}

std::string percent_text(Time part, Time whole) {
  return fmt::format("{:.0f}%",
                     whole > 0 ? 100.0 * static_cast<double>(part) / static_cast<double>(whole) : 0.0);
}

std::string count_text(std::size_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  return plural.empty() ? fmt::format("{} {}s", count, singular) : fmt::format("{} {}", count, plural);
}

std::string site_text(const Site& site) {
  if (site.file.empty()) return "an unknown line";
  const std::string& path = site.file.str();
  return fmt::format("{}:{}", std::string_view(path).substr(path.rfind('/') + 1), site.line);
}

std::string place_text(Text device) { return device.empty() ? "host" : device.str(); }

std::string direction_text(const Command& transfer) {
  return place_text(transfer.from) + " to " + place_text(transfer.to);
}

std::string buffer_text(const Process& process, std::uint32_t memory) {
  if (memory == 0) return "USM";
  const auto found = process.buffers.find(memory);
  if (found != process.buffers.end() && !found->second.name.empty()) return found->second.name.str();
  if (found == process.buffers.end() || found->second.where.file.empty())
    return fmt::format("buffer {}", memory);
  return fmt::format("buffer {} ({})", memory, site_text(found->second.where));
}

std::string title_text(const Process& process, const Command& command) {
  if (!command.name.empty()) return command.name.str();
  if (command.is_host_accessor()) return "host accessor on " + buffer_text(process, command.memory);
  if (command.memory == 0) return std::string(name_of(command.kind));
  return fmt::format("{} {}", name_of(command.kind), buffer_text(process, command.memory));
}

std::string title_text(const Build& build) {
  return build.kernel.empty() ? "build from source" : "build " + build.kernel.str();
}

std::string process_text(const Process& process) {
  if (process.rank) return fmt::format("{} rank {}", process.program, *process.rank);
  return fmt::format("{} (process {})", process.program, process.pid);
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return result;
}

}  // namespace sluice::tool
