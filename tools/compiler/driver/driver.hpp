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
  };
  /// Where a device pass lists what it has seen.
  struct PassLists {
    std::filesystem::path kernels;
    std::filesystem::path headers;
  };

  /// Runs clang or the linker, with a response file if the arguments are many.
  void call(const std::string& program, const Arguments& arguments);
  Arguments sycl_options() const;
  Arguments plugin_options(const Argument& source) const;
  Arguments device_options(const Target& target) const;
  /// For the run of clang that makes a file's machine code.
  Arguments checker_options() const;

  void compile(Argument source, const Arguments& output_options);
  bool uses_sycl(const Argument& source);
  /// For -E, -M and -fsyntax-only.
  void write_text(const Argument& source, const Arguments& options);
  /// Returns the options that hand the result to the host pass.
  Arguments compile_device_code(const Argument& source);
  /// The source as LLVM's IR for the target.
  std::string device_ir(const Argument& source, const Target& target, const PassLists& lists);
  /// What is wrong with the source's device-only code on the TBB device, if anything is.
  std::optional<std::string> objection_to_device_only_code(const Argument& source, const Target& target,
                                                           const DevicePass& pass,
                                                           const std::filesystem::path& headers);
  DevicePass run_device_pass(const Argument& source, const Arguments& options,
                             const std::filesystem::path& headers);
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
