#include "tools/compiler/targets/ptx/ptx_target.hpp"

#include <fmt/core.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <algorithm>

#include "tools/compiler/passes/constants.hpp"
#include "tools/compiler/passes/conventions.hpp"
#include "tools/compiler/passes/emission.hpp"
#include "tools/compiler/passes/ir.hpp"
#include "tools/compiler/passes/kernel_analysis.hpp"
#include "tools/compiler/passes/operations.hpp"
#include "tools/compiler/targets/offload_target.hpp"
#include "tools/compiler/targets/ptx/fast_math.hpp"
#include "tools/compiler/targets/ptx/narrow_stores.hpp"
#include "tools/compiler/targets/ptx/null_pointers.hpp"
#include "tools/compiler/targets/ptx/read_only_loads.hpp"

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
std::string architecture_macro(const Architecture& architecture) {
  return "-D__SLUICE_SM__=" +
         std::to_string(architecture.capability * 10 + (architecture.suffix == "a" ? 1 : 0));
}

bool wants_fast_math(const Options& options) {
  return matches(options.last("-ffast-math -fno-fast-math -Ofast -ffp-model=*"),
                 "-ffast-math -Ofast -ffp-model=fast -ffp-model=aggressive");
}

bool wants_lines(const Options& options) {
  const std::string level = options.last("-g -g0 -g1 -g2 -g3 -ggdb* -gdwarf* -gline-* -gmlt");
  return !level.empty() && !level.ends_with('0');
}

Arguments back_end_options(const Options& options) {
  const Arguments tuning{
      // A GPU runs a thread's instructions in order, so only unrolling lets a loop's loads overlap.
      "-unroll-partial-threshold=300",
      // Arithmetic that sinks below the branches of a math function keeps all its operands in registers.
      "-instcombine-code-sinking=false", "-disable-machine-sink"};
  if (!wants_fast_math(options)) return tuning + Arguments{"-nvvm-reflect-add=__CUDA_PREC_SQRT=1"};
  return tuning +
         Arguments{"-nvvm-reflect-add=__CUDA_FTZ=1", "-nvptx-prec-divf32=0", "-nvptx-prec-sqrtf32=0"};
}

class PtxTarget final : public OffloadTarget {
 public:
  PtxTarget(const Compilation& compilation, const Architecture& oldest, Architectures named,
            fs::path libdevice)
      : OffloadTarget(compilation, {.triple = "nvptx64-nvidia-cuda",
                                    .clang_options = {"-ffp-contract=fast", architecture_macro(oldest)},
                                    .machine_triple = "nvptx64-nvidia-cuda",
                                    .processor = oldest.name(),
                                    .llvm_options = back_end_options(compilation.options),
                                    .pipeline = "default<O3>",
                                    .calling_convention = llvm::CallingConv::C,
                                    .keeps_lines = wants_lines(compilation.options)}),
        named_(std::move(named)),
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

  void prepare(llvm::Module& module) const override {
    for (llvm::Function* kernel : kernels_of(module))
      add_convention(*kernel, sycl::detail::groups_on_all_axes);
  }

  bool is_in_vendor_library(std::string_view symbol) const override { return symbol.starts_with("__nv_"); }

  bool link_vendor_library(llvm::Module& module) const override {
    const bool is_called = llvm::any_of(module, [&](const llvm::Function& function) {
      return function.isDeclaration() && !function.use_empty() && is_in_vendor_library(function.getName());
    });
    if (!is_called) return false;
    if (wants_fast_math(compilation().options)) call_approximate_functions(module);
    link_needed(module, read_file(libdevice_));
    return true;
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
    if (wants_fast_math(compilation().options)) flush_subnormals(module);
    for (llvm::Function* kernel : kernels_of(module)) mark_read_only_loads(*kernel);
    for (llvm::Function& function : module) hide_null_pointers(function);
    machine.setOptLevel(llvm::CodeGenOptLevel::Aggressive);
    std::string ptx =
        truncate_before_narrow_stores(emit_code(module, machine, llvm::CodeGenFileType::AssemblyFile));
    if (bytes > ordinary_argument_bytes) allow_large_arguments(ptx);
    return ptx;
  }

  Images machine_code_of(const sycl::detail::code_image& image) const override {
    if (named_.empty()) return {};
    TemporaryFolder& temporary = compilation().temporary;
    const fs::path source = temporary.file(".ptx");
    write_file(source, image.content);
    Arguments command{libdevice_.parent_path().parent_path().parent_path() / "bin/ptxas", source};
    if (!fs::exists(command[0])) command[0] = find_program("ptxas").value_or(command[0]);
    if (image.content.find("\n\t.loc\t") != std::string::npos) command.emplace_back("--generate-line-info");
    for (const Arguments& option : compilation().options.only("-Xcuda-ptxas").each)
      command.push_back(option.back());

    Images images;
    for (const Architecture& architecture : named_) {
      const fs::path cubin = temporary.file(".cubin");
      const fs::path log = temporary.file(".log");
      const bool succeeded = run(command + Arguments{"-arch=" + architecture.name(), "-o", cubin}, log);
      const std::string said = fs::exists(log) ? read_file(log) : "";
      if (succeeded) {
        fmt::print(stderr, "{}", said);
        images.push_back({id(), sycl::detail::image_stage::machine_code, architecture.capability,
                          image.kernels, read_file(cubin)});
      } else {
        fmt::print(stderr,
                   "sluice-c++: warning: no machine code for {}, so its driver will compile PTX: {}\n",
                   architecture.name(), said.substr(0, said.find('\n')));
      }
    }
    return images;
  }

  Architectures named_;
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

std::unique_ptr<Target> make_ptx_target(const Compilation& compilation, Architectures architectures,
                                        const std::optional<std::string>& toolkit) {
  const auto libdevice = find_libdevice(toolkit);
  if (!libdevice) {
    throw Failure(
        "the target nvptx64-nvidia-cuda needs nvvm/libdevice/libdevice.10.bc of a CUDA toolkit; name the "
        "toolkit with --cuda-path= or CUDA_PATH");
  }
  // Builds for other implementations often name an older GPU as their baseline.
  const Architecture baseline("sm_70");
  const Architecture oldest = architectures.empty() ? baseline : std::max(*architectures.begin(), baseline);
  architectures.erase(architectures.begin(), architectures.lower_bound(baseline));
  return std::make_unique<PtxTarget>(compilation, oldest, std::move(architectures), *libdevice);
}

}  // namespace sluice::compiler
