#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include <sycl/detail/kernel_attributes.hpp>

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

struct AnnotatedKernel {
  sycl::detail::kernel_attributes attributes;
  /// What the kernel's own `device_has` lists, if it has one; `attributes` has those of its callees too.
  std::optional<std::uint64_t> listed_aspects;
  /// As `file:line`.
  std::string location;
};

/// By symbol.
using AnnotatedKernels = std::map<std::string, AnnotatedKernel>;

/// Those of the entry points that have attributes, in a module that no pass has changed. Prints errors at the
/// user's lines and throws, if attributes contradict each other. Marks those that restrict their arguments.
AnnotatedKernels read_annotations(const llvm::Module& module, const Functions& entry_points);

/// Warns of each optional feature among `features` that the kernel's `device_has` leaves out.
void warn_of_unlisted_aspects(const std::string& symbol, const AnnotatedKernel& kernel,
                              std::uint64_t features);

}  // namespace sluice::compiler
