#pragma once

#include <vector>

#include "tools/compiler/plugin/kernel.hpp"

namespace clang {
class Sema;
}

namespace sluice::compiler {

/// Warns, once for each place, of references, `this` and objects that are not device copyable among what the
/// kernels capture. Call it when the translation unit has been read, since is_device_copyable may be
/// specialized anywhere in it.
void warn_of_captures(clang::Sema& sema, const std::vector<Kernel>& kernels);

}  // namespace sluice::compiler
