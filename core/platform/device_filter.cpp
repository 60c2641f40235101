#include "core/platform/device_filter.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "core/runtime/errors.hpp"

namespace sluice {
namespace {

/// A device, a sub-device and a sub-sub-device.
constexpr std::size_t max_depth = 3;

/// The last three are DPC++'s: a value written for it stays valid, and they match no device.
constexpr std::array<std::string_view, 7> backend_names{"tbb", "opencl",     "level_zero",    "cuda",
                                                        "hip", "native_cpu", "esimd_emulator"};

/// The result lies within `text` even when it is empty.
std::string_view trim(std::string_view text) {
  const auto is_space = [](unsigned char c) { return std::isspace(c) != 0; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split_and_trim(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (;;) {
    const std::size_t end = text.find(separator);
    parts.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::optional<backend::DeviceType> type_named(const std::string& name) {
  if (name == "cpu") return backend::DeviceType::cpu;
  if (name == "gpu") return backend::DeviceType::gpu;
  if (name == "fpga") return backend::DeviceType::accelerator;
  return std::nullopt;
}

std::optional<std::size_t> number_in(std::string_view text) {
  std::size_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

DeviceFilter::DeviceFilter(std::string_view text) : text_(trim(text)) {
  for (const std::string_view term : split_and_trim(text_, ';')) {
    if (!term.empty()) parse_term(term);
  }
  if (accepted_.empty()) accepted_.push_back(parse_device("*"));
}

void DeviceFilter::parse_term(std::string_view term) {
  const bool discards = term.starts_with('!');
  if (!discards && !discarded_.empty())
    refuse(term, "terms that start with '!' must come after all the others");

  const auto sides = split_and_trim(term.substr(discards ? 1 : 0), ':');
  if (sides.size() == 1) refuse(term, "a term is backend:devices, as in opencl:* or *:gpu");
  if (sides.size() > 2) refuse(term, "a term has one ':'; separate terms with ';' and devices with ','");

  const std::string backend = lower(sides[0]);
  if (backend != "*" && std::ranges::count(backend_names, backend) == 0) {
    refuse(sides[0], "expected a backend: tbb, opencl, level_zero, cuda or *");
  }
  for (const std::string_view device : split_and_trim(sides[1], ',')) {
    Pattern pattern = parse_device(device);
    if (backend != "*") pattern.backend = backend;
    (discards ? discarded_ : accepted_).push_back(std::move(pattern));
  }
}

DeviceFilter::Pattern DeviceFilter::parse_device(std::string_view device) const {
  const auto levels = split_and_trim(device, '.');
  if (levels.size() > max_depth) refuse(device, "at most two levels of sub-devices can be named");

  Pattern pattern;
  pattern.type = type_named(lower(levels.front()));
  for (const std::string_view level : levels) {
    const bool is_root = pattern.path.empty();
    const auto index = number_in(level);
    if (!index && level != "*" && !(is_root && pattern.type)) {
      refuse(level, is_root ? "expected a device: cpu, gpu, fpga, an index or *"
                            : "expected a sub-device: an index or *");
    }
    pattern.path.push_back(index);
  }
  return pattern;
}

void DeviceFilter::refuse(std::string_view part, std::string_view why) const {
  sycl::detail::fail(sycl::errc::invalid, "ONEAPI_DEVICE_SELECTOR is malformed at \"{}\": {}\n  {}\n  {}{}",
                     part, why, text_, std::string(part.data() - text_.data(), ' '),
                     std::string(std::max<std::size_t>(part.size(), 1), '^'));
}

bool DeviceFilter::Pattern::covers(backend::Kind kind) const { return !backend || *backend == name_of(kind); }

bool DeviceFilter::Pattern::covers(const Position& device) const {
  return covers(device.kind) && (!type || *type == device.type) && path.size() <= device.path.size() &&
         std::equal(path.begin(), path.end(), device.path.begin(),
                    [](std::optional<std::size_t> wanted, std::size_t index) {
                      return !wanted || *wanted == index;
                    });
}

bool DeviceFilter::accepts(const Position& device) const {
  const auto covers = [&](const Pattern& pattern) { return pattern.covers(device); };
  const auto names = [&](const Pattern& pattern) {
    return covers(pattern) && pattern.path.size() == device.path.size();
  };
  return std::ranges::any_of(accepted_, names) && std::ranges::none_of(discarded_, covers);
}

bool DeviceFilter::may_accept(backend::Kind kind) const {
  const auto covers_some = [&](const Pattern& pattern) { return pattern.covers(kind); };
  const auto covers_all = [&](const Pattern& pattern) {
    return pattern.covers(kind) && !pattern.type && pattern.path.size() == 1 && !pattern.path.front();
  };
  return std::ranges::any_of(accepted_, covers_some) && std::ranges::none_of(discarded_, covers_all);
}

std::size_t DeviceFilter::depth() const {
  std::size_t longest = 0;
  for (const Pattern& pattern : accepted_) longest = std::max(longest, pattern.path.size());
  return longest;
}

}  // namespace sluice
