#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <sycl/detail/device_code.hpp>

#include "annotations.hpp"
#include "ir.hpp"
#include "toolchain.hpp"

namespace sluice::compiler {

using Images = std::vector<sycl::detail::code_image>;

struct DeviceCode {
  Images images;
  sycl::detail::attribute_table attributes;
};

/// Turns LLVM's IR into images for one target. It sets LLVM's global options: make one in a process.
class DeviceBackend {
 public:
  DeviceBackend(const Toolchain& toolchain, Target target, TemporaryFolder& temporary);

  /// The code of a translation unit. Prints errors at the user's lines and throws, if there are any.
  DeviceCode compile(std::string_view ir);
  /// Completes unlinked kernels with the external functions of the whole program.
  Images link(std::string_view kernels, const std::vector<std::string_view>& functions);

 private:
  enum class Externals { may_follow, complete };

  Images finish(const Module& module, Externals externals, const AnnotatedKernels& annotated = {});
  void run_passes(const Module& module, const char* passes) const;
  void optimize(const Module& module) const;
  void add_libraries(const Module& module);
  /// A copy with just these functions and what they need.
  Module extract(const Module& module, const std::vector<std::string>& functions) const;
  void emit(const Module& module, sycl::detail::code_image image, Images& images);

  const Toolchain& toolchain_;
  Target target_;
  TemporaryFolder& temporary_;
  llvm::Machine* machine_;
};

}  // namespace sluice::compiler
