#pragma once

#include <stdexcept>

namespace sluice::compiler {

/// Ends the compilation. The message is for the user; it is empty if the reason has been printed.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A kernel is fine, but one target has no way to express it.
struct Untranslatable : Failure {
  using Failure::Failure;
};

}  // namespace sluice::compiler
