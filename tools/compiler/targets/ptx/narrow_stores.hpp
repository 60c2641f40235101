#pragma once

#include <string>
#include <string_view>

namespace sluice::compiler {

/// A store takes the low bits of a register that is wider than its type. If floating-point arithmetic wrote
/// that register, ptxas stores its value converted to an integer instead. This puts a `cvt` before each such
/// store. It works on the back end's text, because the back end would fold the same in IR away.
std::string truncate_before_narrow_stores(std::string_view ptx);

}  // namespace sluice::compiler
