#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "tools/compiler/targets/ptx/architectures.hpp"
#include "tools/compiler/targets/target.hpp"

namespace sluice::compiler {

/// CUDA's math library, in the toolkit that is named or else in the first that is found.
std::optional<std::filesystem::path> find_libdevice(const std::optional<std::string>& toolkit);

/// PTX for the oldest of the architectures, or for sm_70 if there is none, and machine code for each. Throws
/// if there is no libdevice.
std::unique_ptr<Target> make_ptx_target(const Compilation& compilation, Architectures architectures,
                                        const std::optional<std::string>& toolkit);

}  // namespace sluice::compiler
