#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

/// Logging to standard error, at the level that SLUICE_LOG names. Usable until the process ends.
namespace sluice::log {

enum class Level { trace, debug, info, warning, error };

bool enabled(Level level);
void write(Level level, std::string_view message);

template <Level level>
struct Writer {
  template <class... Args>
  void operator()(fmt::format_string<Args...> format, Args&&... args) const {
    if (enabled(level)) write(level, fmt::format(format, std::forward<Args>(args)...));
  }
};

inline constexpr Writer<Level::trace> trace;
inline constexpr Writer<Level::debug> debug;
inline constexpr Writer<Level::info> info;
inline constexpr Writer<Level::warning> warning;
inline constexpr Writer<Level::error> error;

}  // namespace sluice::log
