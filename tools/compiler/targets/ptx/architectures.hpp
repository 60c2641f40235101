#pragma once

#include <set>
#include <string>
#include <string_view>

namespace sluice::compiler {

/// One of NVIDIA's.
struct Architecture {
  /// From `sm_90`, `sm_90a` or `sm_100f`. Throws for any other name that starts with `sm_`.
  explicit Architecture(std::string_view name);
  std::string name() const { return "sm_" + std::to_string(capability) + suffix; }
  auto operator<=>(const Architecture&) const = default;

  unsigned capability = 0;
  std::string suffix;
};

/// Oldest first.
using Architectures = std::set<Architecture>;

}  // namespace sluice::compiler
