#pragma once

#include <clang/Frontend/CompilerInstance.h>

namespace sluice::compiler {

/// Parses the body of a function template of the C++ library only if it is instantiated, which few are. Every
/// pass reads the library, and this saves a fifth of that time. Other code is parsed as the standard says.
void parse_library_templates_lazily(clang::CompilerInstance& compiler);

}  // namespace sluice::compiler
