#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include <sycl/detail/device_code.hpp>
#include <sycl/detail/kernel_attributes.hpp>

#include "tools/compiler/support/options.hpp"
#include "tools/compiler/support/system.hpp"

namespace sluice::compiler {

using TargetId = sycl::detail::device_target;
using Images = std::vector<sycl::detail::code_image>;

struct DeviceCode {
  Images images;
  sycl::detail::attribute_table attributes;
};

/// What every target is made from. It outlives them.
struct Compilation {
  const std::filesystem::path& clang;
  /// The folder that holds the runtime library.
  const std::filesystem::path& libraries;
  /// The user's, as the host pass gets them, without `-o`.
  const Options& options;
  TemporaryFolder& temporary;
};

/// A kind of device code. Making one is cheap. `compile` and `link` may set LLVM's global options, so the
/// driver calls them in a process for each target.
class Target {
 public:
  virtual ~Target() = default;

  virtual TargetId id() const = 0;
  /// For messages.
  virtual std::string_view name() const = 0;
  /// Of the files that SLUICE_DUMP_DEVICE_CODE writes, without the dot.
  virtual std::string_view dump_extension() const = 0;

  /// clang and its options for the device pass. The driver adds Sluice's headers, the source and the output.
  virtual Arguments device_pass() const = 0;
  /// The code of a translation unit, from the IR text of its device pass. Prints errors at the user's lines
  /// and throws, if there are any.
  virtual DeviceCode compile(std::string_view ir) = 0;
  /// Completes an image of unlinked kernels with the images of external functions of the whole program.
  virtual Images link(std::string_view kernels, const std::vector<std::string_view>& functions) = 0;
};

/// The options that say what a source means, without those for the host's code and for what the host pass
/// writes, such as `-O2`, `-g`, `-fsanitize=` and `-MD`.
inline Options source_options(const Options& options) {
  Options kept = options.without(
      "-c -S -M* -Wp,-M* -O* -g* -v -### -pg -emit-llvm --coverage -save-temps* --save-temps* -fsanitize* "
      "-fno-sanitize* -fprofile* -fcs-profile* -fcoverage* -ftest-coverage -flto* -fwhole-program-vtables "
      "-fopenmp* -fstack* -fcf-protection* -finstrument* -fxray* -ftime-* -fsave-optimization* -ftrapv "
      "-fveclib* -frounding-math -ftrapping-math -ffp-exception* -ffp-model=strict -fvisibility* -fsplit* "
      "-ffile-prefix-map* -fdebug* -R* -Wa,* --serialize-diagnostics");
  if (options.has("-Ofast")) kept.each.push_back({"-ffast-math"});
  // Device passes cannot have OpenMP, but they parse the host code that includes <omp.h> if it is there.
  if (options.has("-fopenmp -fopenmp=*")) kept.each.push_back({"-D_OPENMP=202011"});
  return kept;
}

}  // namespace sluice::compiler
