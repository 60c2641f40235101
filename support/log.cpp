#include "support/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "support/environment.hpp"

namespace sluice::log {
namespace {

spdlog::level::level_enum to_spdlog(Level level) {
  switch (level) {
    case Level::trace: return spdlog::level::trace;
    case Level::debug: return spdlog::level::debug;
    case Level::info: return spdlog::level::info;
    case Level::warning: return spdlog::level::warn;
    case Level::error: break;
  }
  return spdlog::level::err;
}

spdlog::logger* make_logger() {
  const std::optional<int> rank = mpi_rank();
  auto* logger = new spdlog::logger(rank ? fmt::format("sluice rank {}", *rank) : "sluice",
                                    std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_pattern("[%n] %l: %v");
  logger->set_level(spdlog::level::warn);
  if (const auto setting = environment_keyword("SLUICE_LOG")) {
    const auto level = spdlog::level::from_str(*setting);
    if (level != spdlog::level::off || *setting == "off") {
      logger->set_level(level);
    } else {
      logger->warn("SLUICE_LOG is \"{}\"; expected trace, debug, info, warning, error or off", *setting);
    }
  }
  return logger;
}

// Outside spdlog's registry, which is the application's, and never destroyed: static objects log too.
spdlog::logger& logger() {
  static spdlog::logger* const instance = make_logger();
  return *instance;
}

}  // namespace

bool enabled(Level level) { return logger().should_log(to_spdlog(level)); }

void write(Level level, std::string_view message) {
  logger().log(to_spdlog(level), spdlog::string_view_t(message.data(), message.size()));
}

}  // namespace sluice::log
