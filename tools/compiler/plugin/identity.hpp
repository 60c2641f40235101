#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "tools/compiler/plugin/kernel.hpp"

namespace sluice::compiler {

/// Tells a kernel from all others of its translation unit, and is the same in every pass that sees the same
/// kernel.
///
/// A mangled name alone is neither. It numbers lambdas in the order in which a pass meets them, and SYCL's
/// mangling gives like-named local types, and all unnamed ones, the same name. So these are known by their
/// lines, which preprocessing keeps.
struct Identity {
  /// Also covers the closure's layout, so that code is never given a closure that it would misread.
  std::uint64_t hash = 0;
  /// The mangled name without lambdas' numbers. Kernels that differ in it cannot be meant as one.
  std::string family;
  /// An earlier kernel has the same name, so which of them the name alone stands for depends on their order.
  bool is_namesake = false;
};

class Identities {
 public:
  /// Also numbers the lambdas in the kernel's name by their lines, for SYCL's mangling. Reports an error if
  /// the kernel cannot be told from an earlier one.
  Identity add(const Kernel& kernel);

 private:
  std::set<std::uint64_t> taken_;
};

}  // namespace sluice::compiler
