#pragma once

#include <clang/Lex/Preprocessor.h>

namespace sluice::compiler {

/// Lets pass `namespace sycl = cl::sycl;` at file scope, which programs for SYCL 1.2.1 have. The name means
/// that already, and clang would refuse to declare it again.
void accept_sycl_alias(clang::Preprocessor& preprocessor);

}  // namespace sluice::compiler
