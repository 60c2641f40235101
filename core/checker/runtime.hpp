#pragma once

#include "core/runtime/checker.hpp"

namespace sluice::check {

/// Set when the library is loaded, before any checked code runs.
inline const Checker::Runtime* runtime = nullptr;

}  // namespace sluice::check
