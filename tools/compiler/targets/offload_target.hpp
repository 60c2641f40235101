#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "tools/compiler/targets/target.hpp"

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace sluice::compiler {

struct AnnotatedKernel;

/// What targets have in common whose code a device's driver builds: kernels with every call inlined, which
/// reach nothing of the host.
class OffloadTarget : public Target {
 public:
  ~OffloadTarget() override;

  Arguments device_pass() const final;
  DeviceCode compile(std::string_view ir) final;
  Images link(std::string_view kernels, const std::vector<std::string_view>& functions) final;

 protected:
  struct Description {
    /// As clang takes it.
    std::string triple;
    Arguments clang_options;
    /// As LLVM's back end takes them.
    std::string machine_triple;
    std::string processor;
    Arguments llvm_options;
    /// LLVM's passes that optimize a module of kernels.
    std::string pipeline;
    /// Of functions that are not kernels.
    unsigned calling_convention;
    /// Whether the code is to say which lines of the source it comes from.
    bool keeps_lines = false;
  };

  /// Any kernel may have arguments of this size on any of NVIDIA's GPUs.
  static constexpr std::uint64_t ordinary_argument_bytes = 4096;

  /// What a kernel asks of a device.
  struct Needs {
    /// Bits of sycl::detail::device_feature and launch_convention.
    std::uint64_t features = 0;
    std::uint64_t sub_group_size = 0;
    /// Whether its arguments take more than every driver allows.
    bool has_large_arguments = false;
    /// Only for what the runtime must pass it.
    bool can_fail = false;
    /// A driver that takes the tuned form is spared building the other.
    bool has_twin = false;
    auto operator<=>(const Needs&) const = default;
  };

  /// Nothing of LLVM is set up before the first `compile` or `link`.
  OffloadTarget(const Compilation& compilation, Description description);

  /// Registers LLVM's back end.
  virtual void initialize_back_end() const = 0;
  /// Sees the module of a device pass before the optimizer does.
  virtual void prepare(llvm::Module&) const {}
  /// Adds what the module calls of the vendor's math library. False if it calls nothing.
  virtual bool link_vendor_library(llvm::Module&) const { return false; }
  /// Whether the vendor's math library has this function.
  virtual bool is_in_vendor_library(std::string_view) const { return false; }
  /// Tells the back end and the driver what they must know of a kernel's attributes.
  virtual void apply_attributes(llvm::Function& kernel, const sycl::detail::kernel_attributes& attributes,
                                std::uint64_t features) const = 0;
  /// Those of a kernel's needs for which a driver would refuse its whole image. Kernels share an image only
  /// if these are equal.
  virtual Needs needs_of_image(const Needs& kernel) const = 0;
  /// The image of a module of checked kernels. It may throw Untranslatable.
  virtual std::string translate(llvm::Module& module, llvm::TargetMachine& machine) const = 0;
  /// Images of the stage machine_code, for one that is ready.
  virtual Images machine_code_of(const sycl::detail::code_image&) const { return {}; }
  /// Before optimization, makes the module fit for every driver and launch. Gives a copy in a quicker form
  /// that is fit for most; or null.
  virtual std::unique_ptr<llvm::Module> split_off_tuned(llvm::Module&) const;
  /// Whether an optimized kernel is worth having in that form too.
  virtual bool gains_by_tuning(llvm::Function&) const { return false; }

  const Compilation& compilation() const { return compilation_; }

 private:
  enum class Externals { may_follow, complete };

  void start_llvm();
  Arguments bare_compiler() const;
  Images finish(llvm::Module& module, Externals externals,
                const std::map<std::string, AnnotatedKernel>& annotated);
  Images images_of(llvm::Module& module, Externals externals,
                   const std::map<std::string, AnnotatedKernel>& annotated);
  void optimize(llvm::Module& module) const;
  /// Optimizes, and rewrites what only the optimizer brings to light.
  void simplify(llvm::Module& module, Externals externals) const;
  const std::string& device_library();
  void add_libraries(llvm::Module& module);
  void emit(const llvm::Module& module, sycl::detail::code_image image, Images& images);

  Compilation compilation_;
  Description description_;
  std::unique_ptr<llvm::TargetMachine> machine_;
  /// Bitcode; empty until a kernel needs it.
  std::string device_library_;
};

}  // namespace sluice::compiler
