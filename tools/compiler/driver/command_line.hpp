#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/compiler/targets/ptx/architectures.hpp"
#include "tools/compiler/targets/target.hpp"

namespace sluice::compiler {

/// The last step that a command asks for.
enum class Goal { text, assembly, object, link };

struct Argument {
  enum class Role { option, cxx_source, other_input };

  Role role;
  /// An option with its value, or a file.
  Arguments words;
  /// For an input: the `-x` in force, or nothing.
  std::string language = {};

  bool is_input() const { return role == Role::cxx_source || role == Role::other_input; }
  Arguments spelled() const;
};

/// A compiler's arguments, with response files expanded and the SYCL options taken out.
struct CommandLine {
  explicit CommandLine(const Arguments& words);

  bool has(std::string_view patterns) const { return options.has(patterns); }

  std::vector<Argument> arguments;
  /// The arguments without the inputs.
  Options options;
  Goal goal = Goal::link;
  std::optional<std::string> output;
  /// Absent unless the command names targets.
  std::optional<std::set<TargetId>> targets;
  Architectures cuda_architectures;
  std::optional<std::string> cuda_path;
  bool is_sycl = true;
  bool is_like_dpcpp = false;
  bool links_tbb = false;
  /// Whether it has `-fsanitize=sycl`.
  bool is_checked = false;

 private:
  void add_option(const Arguments& option);
  /// Takes the checker out of a list of sanitizers, and adds the option if any others are left.
  void add_sanitizers(const std::string& option);
  void add_checker_options();

  /// One that watches the same accesses as the checker, or nothing.
  std::string rival_sanitizer_;
};

/// A list as `-fsycl-targets=` takes it. A target that names a GPU also adds to `cuda_architectures`.
std::set<TargetId> parse_targets(std::string_view list, Architectures& cuda_architectures);

}  // namespace sluice::compiler
