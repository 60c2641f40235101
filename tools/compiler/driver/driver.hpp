#pragma once

#include <functional>
#include <optional>
#include <string>

#include "tools/compiler/driver/command_line.hpp"
#include "tools/compiler/driver/target_list.hpp"
#include "tools/compiler/driver/toolchain.hpp"

namespace sluice::compiler {

/// Carries out one command line. Throws Failure.
class Driver {
 public:
  /// `linker` links in clang's place, if it is given.
  Driver(const Arguments& words, std::optional<std::string> linker);

  void run();

 private:
  struct DevicePass {
    /// Absent if the source does not compile.
    std::optional<std::string> ir;
    std::filesystem::path log;
    /// Has the name of an included file on each line.
    std::filesystem::path headers;
  };

  /// Runs clang or the linker, with a response file if the arguments are many.
  void call(const std::string& program, const Arguments& arguments);
  Arguments sycl_options() const;

  void compile(Argument source, const Arguments& output_options);
  bool uses_sycl(const Argument& source);
  /// The source as LLVM's IR for the target. The plugin lists the kernels that it saw in `kernel_list`.
  std::string device_ir(const Argument& source, const Target& target,
                        const std::filesystem::path& kernel_list);
  DevicePass run_device_pass(const Argument& source, const Arguments& options);
  /// Does the work for every target at once, each in a process of its own.
  DeviceCode for_each_target(const std::set<TargetId>& targets,
                             const std::function<DeviceCode(Target&)>& work);
  /// Moves the TBB device's finished code out of the images, into files of bitcode.
  std::vector<std::filesystem::path> take_host_code(Images& images);
  /// Writes every image to the folder that SLUICE_DUMP_DEVICE_CODE names.
  void dump(const Images& images, const std::filesystem::path& source);

  void link();
  /// Objects with the code of the kernels in `linked` that were waiting for SYCL_EXTERNAL functions.
  Arguments link_device_code(const std::filesystem::path& linked);

  CommandLine command_;
  Toolchain toolchain_;
  std::optional<std::string> linker_;
  TemporaryFolder temporary_;
  TargetList targets_;
};

}  // namespace sluice::compiler
