#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backends/device_info.hpp"

namespace sluice {

/// A parsed value of ONEAPI_DEVICE_SELECTOR.
class DeviceFilter {
 public:
  /// Where a device stands.
  struct Position {
    backend::Kind kind;
    backend::DeviceType type;
    /// The root device's index in its backend, then the index of each sub-device on the way down.
    std::span<const std::size_t> path;
  };

  /// Blank text accepts every root device. Malformed text throws errc::invalid, pointing at the mistake.
  explicit DeviceFilter(std::string_view text);

  bool accepts(const Position& device) const;
  /// False if no device of the backend can be accepted, so that it need not be loaded.
  bool may_accept(backend::Kind kind) const;
  /// The length of the longest path that can be accepted.
  std::size_t depth() const;

  /// Without surrounding spaces.
  const std::string& text() const { return text_; }

 private:
  /// One `backend:device`. Whatever is absent is a wildcard.
  struct Pattern {
    std::optional<std::string> backend;
    std::optional<backend::DeviceType> type;
    std::vector<std::optional<std::size_t>> path;

    bool covers(backend::Kind kind) const;
    /// Whether it names the device or one that the device is a part of.
    bool covers(const Position& device) const;
  };

  void parse_term(std::string_view term);
  Pattern parse_device(std::string_view device) const;
  /// `part` lies within text_.
  [[noreturn]] void refuse(std::string_view part, std::string_view why) const;

  std::string text_;
  std::vector<Pattern> accepted_;
  std::vector<Pattern> discarded_;
};

}  // namespace sluice
