#pragma once

#include <set>
#include <string>
#include <string_view>

namespace sluice::compiler {

/// Whether a source text has device-only code with a branch for PTX, one for SPIR-V, and no `#else`. Under
/// `__SYCL_DEVICE_ONLY__` the TBB device would take neither, and skip that code without an error.
bool knows_only_ptx_and_spirv(std::string_view text);

/// The file and line of each function that may end without a value, from clang's diagnostics.
std::set<std::string> missing_returns(std::string_view diagnostics);

}  // namespace sluice::compiler
