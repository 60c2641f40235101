#pragma once

#include <memory>

#include "tools/compiler/targets/target.hpp"

namespace sluice::compiler {

/// The TBB device. Its ready image is bitcode for the host's processor, which becomes part of the object file
/// and defines a `sycl::detail::host_code_table`.
std::unique_ptr<Target> make_tbb_target(const Compilation& compilation);

}  // namespace sluice::compiler
