#pragma once

#include <span>

#include "tools/compiler/passes/vectorizer/vector_unit.hpp"

namespace sluice::compiler {

/// The vector units of x86-64, widest first. Every such processor has the last.
std::span<const vectorizer::VectorUnit* const> x86_vector_units();

}  // namespace sluice::compiler
