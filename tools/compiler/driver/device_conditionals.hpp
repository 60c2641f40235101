#pragma once

#include <string_view>

namespace sluice::compiler {

/// Whether a source text has device-only code with a branch for PTX, one for SPIR-V, and no `#else`. Under
/// `__SYCL_DEVICE_ONLY__` the TBB device would take neither, and skip that code without an error.
bool knows_only_ptx_and_spirv(std::string_view text);

}  // namespace sluice::compiler
