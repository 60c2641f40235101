#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "tools/compiler/driver/command_line.hpp"
#include "tools/compiler/targets/target.hpp"

namespace sluice::compiler {

/// The one place that knows every target.
class TargetList {
 public:
  /// Throws if a target that the command names lacks what it needs.
  TargetList(const CommandLine& command, const Compilation& compilation);

  /// Those that the command line names, or else SLUICE_TARGETS, or else all that the machine has the tools
  /// for.
  const std::set<TargetId>& chosen() const { return chosen_; }
  /// Any target, since an object may have been compiled for others than the chosen ones.
  Target& operator[](TargetId id);

 private:
  std::unique_ptr<Target> make(TargetId id) const;

  const CommandLine& command_;
  Compilation compilation_;
  Architectures cuda_architectures_;
  std::set<TargetId> chosen_;
  std::map<TargetId, std::unique_ptr<Target>> made_;
};

}  // namespace sluice::compiler
