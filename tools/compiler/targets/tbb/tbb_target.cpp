#include "tools/compiler/targets/tbb/tbb_target.hpp"

#include <fmt/core.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "tools/compiler/passes/annotations.hpp"
#include "tools/compiler/passes/failures.hpp"
#include "tools/compiler/passes/linkage.hpp"
#include "tools/compiler/passes/pipeline.hpp"
#include "tools/compiler/passes/vectorizer/kernel_lowering.hpp"
#include "tools/compiler/support/variable_tags.hpp"
#include "tools/compiler/targets/tbb/kernel_variants.hpp"

namespace sluice::compiler {
namespace {

using sycl::detail::image_stage;

// A module says for itself how it was compiled, since the link step has other options.
constexpr llvm::StringRef in_vectors_flag = "sluice.work_items_in_vectors";
constexpr llvm::StringRef remarks_flag = "sluice.remarks";
constexpr llvm::StringRef debug_flag = "sluice.debug";

std::string linked_table_name(std::string_view unlinked_kernels) {
  return fmt::format("{}_{:x}", sycl::detail::host_code_symbol, sycl::detail::hash_bytes(unlinked_kernels));
}

/// Removes the functions that the roots do not need. Variables keep their linkage: see `export_code_table`.
void keep_functions(llvm::Module& module, const Functions& roots) {
  for (const char* list : {"llvm.used", "llvm.compiler.used", "llvm.global.annotations"}) {
    if (llvm::GlobalVariable* global = module.getNamedGlobal(list)) global->eraseFromParent();
  }
  for (llvm::Function& function : module) {
    if (is_external(function) && !function.isDeclaration()) function.setSection("");
    if (function.isDeclaration()) continue;
    function.setComdat(nullptr);
    function.setVisibility(llvm::GlobalValue::DefaultVisibility);
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  for (llvm::Function* root : roots) root->setLinkage(llvm::GlobalValue::ExternalLinkage);
  run_passes(module, "globaldce");
}

/// For the link step, whose object must not define the host pass's variables a second time.
std::string bitcode_with_only(const llvm::Module& module, const std::vector<std::string>& functions) {
  const auto copy = llvm::CloneModule(module);
  for (llvm::GlobalVariable& variable : copy->globals()) {
    if (variable.hasExternalLinkage() && !variable.isDeclaration())
      variable.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  }
  Functions roots;
  for (const std::string& name : functions) roots.push_back(copy->getFunction(name));
  keep_functions(*copy, roots);
  return bitcode_of(*copy);
}

class TbbTarget final : public Target {
 public:
  explicit TbbTarget(const Compilation& compilation) : compilation_(compilation) {}

  TargetId id() const override { return TargetId::tbb; }
  std::string_view name() const override { return "TBB"; }
  std::string_view dump_extension() const override { return "bc"; }

  Arguments device_pass() const override {
    const Options for_the_host = compilation_.options.only(
        "-O* -g* -fsanitize* -fno-sanitize* -fstack* -fcf-protection* -ftrapv -frounding-math "
        "-ftrapping-math "
        "-ffp-exception* -ffp-model=strict -fvisibility* -ffile-prefix-map* -fdebug*");
    Arguments command = Arguments{compilation_.clang,     "-Xclang",         "-fsycl-is-device", "-Xclang",
                                  "-disable-llvm-passes", "-D__SLUICE_TBB__"} +
                        source_options(compilation_.options).without("-W* -w -pedantic*").words() +
                        compilation_.options.only("-Wp,*").without("-Wp,-M*").words() + for_the_host.words() +
                        // The driver looks for functions that have no branch for this device.
                        Arguments{"-Wno-everything", "-Wreturn-type", "-fno-math-errno"};
    // A device pass takes the mangled name of __bf16, which <immintrin.h> uses, from the host's target.
    command.insert(command.end(), {"-Xclang", "-aux-triple", "-Xclang", llvm::sys::getProcessTriple()});
    if (!is_debugged(compilation_.options))
      command.insert(command.end(), {"-gline-tables-only", "-fdebug-compilation-dir=."});
    if (takes_vectors()) command.emplace_back("-D__SLUICE_VECTOR_CODE__");
    return command;
  }

  DeviceCode compile(std::string_view ir) override {
    const auto module = parse_device_pass(ir);
    throw_failures(*module, sycl::detail::fail_work_item_symbol);
    // The plugin has made their symbols unique, and joins them with those of the host pass.
    for (llvm::GlobalVariable& variable : module->globals()) {
      if (is_device_global(variable) && variable.hasLocalLinkage())
        variable.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
    }
    DeviceCode code;
    for (const auto& [symbol, kernel] : read_annotations(*module, kernels_of(*module))) {
      code.attributes[symbol][id()] = kernel.attributes;
      if (const std::uint64_t size = kernel.attributes.sub_group_size)
        require_sub_group_size(*module->getFunction(symbol), size);
    }
    for (const auto& [flag, holds] : {std::pair{in_vectors_flag, takes_vectors()},
                                      {remarks_flag, asks_for_remarks(compilation_.options)},
                                      {debug_flag, is_debugged(compilation_.options)}})
      module->addModuleFlag(llvm::Module::Max, flag, holds ? 1 : 0);

    if (const std::vector<std::string> exported = exported_functions(*module); !exported.empty())
      code.images.push_back(
          {id(), image_stage::external_functions, 0, exported, bitcode_with_only(*module, exported)});

    Functions complete;
    std::vector<std::string> waiting;
    for (llvm::Function* kernel : kernels_of(*module)) {
      if (calls_other_files(*kernel)) {
        waiting.push_back(kernel->getName().str());
      } else {
        complete.push_back(kernel);
      }
    }
    std::string continuation;
    if (!waiting.empty()) {
      code.images.push_back(
          {id(), image_stage::unlinked_kernels, 0, waiting, bitcode_with_only(*module, waiting)});
      continuation = linked_table_name(code.images.back().content);
    }
    if (!complete.empty() || !waiting.empty())
      code.images.push_back(
          finish(*module, complete, settings_of(*module), sycl::detail::host_code_symbol, continuation));
    return code;
  }

  Images link(std::string_view kernels, const std::vector<std::string_view>& functions) override {
    const auto module = parse_module(kernels);
    const Settings settings = settings_of(*module);
    link_external_functions(*module, functions);
    return {finish(*module, kernels_of(*module), settings, linked_table_name(kernels), "")};
  }

 private:
  struct Settings {
    WorkItems work_items;
    bool prints_remarks;
    bool keeps_debug_information;
  };

  static Settings settings_of(const llvm::Module& module) {
    const auto is_set = [&](llvm::StringRef flag) {
      return llvm::mdconst::extract<llvm::ConstantInt>(module.getModuleFlag(flag))->isOne();
    };
    return {is_set(in_vectors_flag) ? WorkItems::in_vectors : WorkItems::on_fibers, is_set(remarks_flag),
            is_set(debug_flag)};
  }

  bool takes_vectors() const {
    const std::string level = compilation_.options.last("-O*");
    return !level.empty() && !matches(level, "-O0 -Og") && !compilation_.options.has("-fsanitize=*") &&
           !compilation_.options.has(checker_macro);
  }

  sycl::detail::code_image finish(llvm::Module& module, const Functions& entry_points,
                                  const Settings& settings, std::string_view table,
                                  std::string_view continuation) const {
    keep_functions(module, entry_points);
    CompiledKernels compiled = make_kernel_variants(module, entry_points, settings.work_items);
    if (settings.prints_remarks) {
      for (const std::string& remark : compiled.remarks) fmt::print(stderr, "{}\n", remark);
    }
    export_code_table(module, table, std::move(compiled.rows), continuation);
    vectorizer::finish_kernels(module);
    if (!settings.keeps_debug_information) llvm::StripDebugInfo(module);
    if (llvm::verifyModule(module, &llvm::errs()))
      throw Failure("the code for the TBB device is invalid, which is a fault of sluice-c++");
    return {id(), image_stage::ready, 0, {}, bitcode_of(module)};
  }

  Compilation compilation_;
};

}  // namespace

std::unique_ptr<Target> make_tbb_target(const Compilation& compilation) {
  return std::make_unique<TbbTarget>(compilation);
}

}  // namespace sluice::compiler
