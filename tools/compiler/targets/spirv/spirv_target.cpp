#include "tools/compiler/targets/spirv/spirv_target.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include "tools/compiler/targets/offload_target.hpp"
#include "tools/compiler/targets/spirv/assembly.hpp"
#include "tools/compiler/targets/spirv/binary.hpp"
#include "tools/compiler/targets/spirv/lowering.hpp"
#include "tools/compiler/targets/spirv/tuning.hpp"

namespace sluice::compiler {
namespace {

class SpirvTarget final : public OffloadTarget {
 public:
  explicit SpirvTarget(const Compilation& compilation)
      : OffloadTarget(compilation, {.triple = "spirv64-unknown-unknown",
                                    // LLVM would turn some calls into those of puts and putchar.
                                    .clang_options = {"-fno-builtin-printf"},
                                    .machine_triple = "spirv64-unknown-unknown",
                                    .processor = "",
                                    // The closed form of a loop needs an integer wider than its counter.
                                    .llvm_options = {"-replexitval=never"},
                                    .pipeline = "default<O2>",
                                    .calling_convention = llvm::CallingConv::SPIR_FUNC}) {}

  TargetId id() const override { return TargetId::spirv; }
  std::string_view name() const override { return "SPIR-V"; }
  std::string_view dump_extension() const override { return "spv"; }

 private:
  /// Only for the costs that guide the optimizer.
  void initialize_back_end() const override {
    LLVMInitializeSPIRVTargetInfo();
    LLVMInitializeSPIRVTarget();
    LLVMInitializeSPIRVTargetMC();
  }

  void apply_attributes(llvm::Function& kernel, const sycl::detail::kernel_attributes& attributes,
                        std::uint64_t features) const override {
    // A device without sub-groups reports a size of one, and its driver refuses to be asked for it.
    const bool uses_sub_groups = (features & sycl::detail::needs_sub_groups) != 0;
    if (attributes.sub_group_size <= (uses_sub_groups ? 0 : 1)) return;
    llvm::LLVMContext& context = kernel.getContext();
    llvm::Constant* size = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), attributes.sub_group_size);
    kernel.setMetadata("intel_reqd_sub_group_size",
                       llvm::MDNode::get(context, llvm::ConstantAsMetadata::get(size)));
  }

  /// A driver refuses a whole module for one feature or size of sub-group that it lacks.
  Needs needs_of_image(const Needs& kernel) const override { return kernel; }

  std::unique_ptr<llvm::Module> split_off_tuned(llvm::Module& module) const override {
    return split_off_tuned_spirv(module);
  }
  bool gains_by_tuning(llvm::Function& kernel) const override { return spirv_gains_by_tuning(kernel); }

  std::string translate(llvm::Module& module, llvm::TargetMachine& machine) const override {
    lower_for_spirv(module, &machine);
    return assemble_and_validate(spirv_assembly(module));
  }
};

}  // namespace

std::unique_ptr<Target> make_spirv_target(const Compilation& compilation) {
  return std::make_unique<SpirvTarget>(compilation);
}

}  // namespace sluice::compiler
