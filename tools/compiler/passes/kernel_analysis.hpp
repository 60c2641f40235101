#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// Whether the symbol is that of a SPIR-V instruction which the work-items of a group reach together.
bool is_spirv_collective(llvm::StringRef symbol);

/// What an optimized kernel, with all its calls inlined, asks of a device.
struct KernelAnalysis {
  /// Bits of sycl::detail::device_feature.
  std::uint64_t features = 0;
  /// It reads or writes images, which only the TBB device does.
  bool uses_images = false;
  /// Errors at the user's lines, for what no device can run.
  std::set<std::string> errors;
  /// Likewise for calls of SYCL_EXTERNAL functions that have no definition so far.
  std::set<std::string> unresolved;
};

KernelAnalysis analyze(const llvm::Function& kernel);

/// What the kernel's arguments take in all, with room for the one that report_failures may add.
std::uint64_t argument_bytes(const llvm::Function& kernel);

/// As `file:line:column`: the innermost line, among the calls that were inlined into this instruction, that
/// is the user's.
std::string location_of(const llvm::Instruction& instruction);
/// Whether the instruction comes from a line of the user's itself, not from a library's header.
bool is_written_by_user(const llvm::Instruction& instruction);

/// Whether a file is neither Sluice's nor the system's.
bool is_users_file(llvm::StringRef file);

/// Whether the back end or the driver provides a function of this name.
bool is_device_builtin(std::string_view symbol);

/// Whether this is one of libdevice's tables, or of the slow paths that it keeps out of line.
bool is_inside_libdevice(std::string_view symbol);

/// The kernel's name, or else its type, as the user wrote it.
std::string kernel_name(std::string_view symbol);

}  // namespace sluice::compiler
