#include "tools/compiler/targets/ptx/ptx_target.hpp"

#include <fmt/core.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <algorithm>
#include <cstdlib>

#include "tools/compiler/passes/constants.hpp"
#include "tools/compiler/passes/emission.hpp"
#include "tools/compiler/passes/ir.hpp"
#include "tools/compiler/passes/kernel_analysis.hpp"
#include "tools/compiler/passes/operations.hpp"
#include "tools/compiler/targets/offload_target.hpp"

namespace sluice::compiler {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t largest_argument_bytes = 32764;

/// They came with PTX 8.1, and LLVM names the oldest version that the GPU has.
void allow_large_arguments(std::string& ptx) {
  constexpr std::string_view directive = "\n.version ";
  const std::size_t begin = ptx.find(directive) + directive.size();
  const std::size_t length = ptx.find('\n', begin) - begin;
  if (std::stod(ptx.substr(begin, length)) < 8.05) ptx.replace(begin, length, "8.1");
}

/// For if_architecture_is: 700 for sm_70, and 901 for sm_90a.
std::string architecture_macro(const std::string& architecture) {
  const long capability = std::strtol(architecture.substr(architecture.find('_') + 1).c_str(), nullptr, 10);
  return "-D__SLUICE_SM__=" + std::to_string(capability * 10 + (architecture.ends_with('a') ? 1 : 0));
}

class PtxTarget final : public OffloadTarget {
 public:
  PtxTarget(const Compilation& compilation, const std::string& architecture, fs::path libdevice)
      : OffloadTarget(compilation, {.triple = "nvptx64-nvidia-cuda",
                                    .clang_options = {"-ffp-contract=fast", architecture_macro(architecture)},
                                    .machine_triple = "nvptx64-nvidia-cuda",
                                    .processor = architecture,
                                    .llvm_options = {"-nvvm-reflect-add=__CUDA_PREC_SQRT=1"},
                                    .pipeline = "default<O3>",
                                    .calling_convention = llvm::CallingConv::C}),
        libdevice_(std::move(libdevice)) {}

  TargetId id() const override { return TargetId::ptx; }
  std::string_view name() const override { return "PTX"; }
  std::string_view dump_extension() const override { return "ptx"; }

 private:
  void initialize_back_end() const override {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  }

  bool is_in_vendor_library(std::string_view symbol) const override { return symbol.starts_with("__nv_"); }

  bool link_vendor_library(llvm::Module& module) const override {
    const bool is_called = llvm::any_of(module, [&](const llvm::Function& function) {
      return function.isDeclaration() && !function.use_empty() && is_in_vendor_library(function.getName());
    });
    if (is_called) link_needed(module, read_file(libdevice_));
    return is_called;
  }

  void apply_attributes(llvm::Function& kernel, const sycl::detail::kernel_attributes& attributes,
                        std::uint64_t) const override {
    // The driver then gives the kernel no more registers than a group of that size can have.
    constexpr std::uint64_t largest_group = 1024;
    std::uint64_t items = 1;
    for (const std::uint64_t extent : attributes.work_group_size)
      items *= std::min(extent, largest_group + 1);
    if (!attributes.work_group_size.empty() && items <= largest_group)
      kernel.addFnAttr("nvvm.maxntid", std::to_string(items));
  }

  /// Every GPU has every feature, but large arguments need a newer driver.
  Needs needs_of_image(const Needs& kernel) const override {
    return {.has_large_arguments = kernel.has_large_arguments};
  }

  std::string translate(llvm::Module& module, llvm::TargetMachine& machine) const override {
    std::uint64_t bytes = 0;
    for (const llvm::Function* kernel : kernels_of(module)) bytes = std::max(bytes, argument_bytes(*kernel));
    if (bytes > largest_argument_bytes) {
      throw Untranslatable(
          fmt::format("its arguments take {} bytes, and CUDA allows {}; put large data in a buffer or in USM",
                      bytes, largest_argument_bytes));
    }
    for (llvm::Function* kernel : kernels_of(module)) expand_wide_conversions(*kernel);
    flatten_constants(module);
    machine.setOptLevel(llvm::CodeGenOptLevel::Aggressive);
    std::string ptx = emit_code(module, machine, llvm::CodeGenFileType::AssemblyFile);
    if (bytes > ordinary_argument_bytes) allow_large_arguments(ptx);
    return ptx;
  }

  fs::path libdevice_;
};

}  // namespace

std::optional<fs::path> find_libdevice(const std::optional<std::string>& toolkit) {
  std::vector<fs::path> toolkits;
  if (toolkit) {
    toolkits.emplace_back(*toolkit);
  } else {
    for (const char* variable : {"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"}) {
      if (const auto value = environment(variable)) toolkits.emplace_back(*value);
    }
    if (const auto nvcc = find_program("nvcc"))
      toolkits.push_back(fs::canonical(*nvcc).parent_path().parent_path());
    toolkits.insert(toolkits.end(), {"/usr/local/cuda", "/usr/lib/cuda"});
  }
  for (const fs::path& folder : toolkits) {
    if (fs::path file = folder / "nvvm/libdevice/libdevice.10.bc"; fs::exists(file)) return file;
  }
  return std::nullopt;
}

std::unique_ptr<Target> make_ptx_target(const Compilation& compilation, const std::string& architecture,
                                        const std::optional<std::string>& toolkit) {
  const auto libdevice = find_libdevice(toolkit);
  if (!libdevice) {
    throw Failure(
        "the target nvptx64-nvidia-cuda needs nvvm/libdevice/libdevice.10.bc of a CUDA toolkit; name the "
        "toolkit with --cuda-path= or CUDA_PATH");
  }
  // Builds for other implementations often name an older GPU as their baseline.
  const bool is_too_old = std::strtol(architecture.c_str() + 3, nullptr, 10) < 70;
  return std::make_unique<PtxTarget>(compilation, is_too_old ? "sm_70" : architecture, *libdevice);
}

}  // namespace sluice::compiler
