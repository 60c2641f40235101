#include "tools/compiler/targets/offload_target.hpp"

#include <fmt/core.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

#include <cmath>
#include <cstddef>
#include <limits>
#include <set>
#include <utility>

#include "tools/compiler/passes/annotations.hpp"
#include "tools/compiler/passes/bounded_recursion.hpp"
#include "tools/compiler/passes/conventions.hpp"
#include "tools/compiler/passes/device_variables.hpp"
#include "tools/compiler/passes/failures.hpp"
#include "tools/compiler/passes/function_tables.hpp"
#include "tools/compiler/passes/hierarchical.hpp"
#include "tools/compiler/passes/kernel_analysis.hpp"
#include "tools/compiler/passes/library_calls.hpp"
#include "tools/compiler/passes/line_information.hpp"
#include "tools/compiler/passes/linkage.hpp"
#include "tools/compiler/passes/long_double.hpp"
#include "tools/compiler/passes/pipeline.hpp"
#include "tools/compiler/passes/restriction.hpp"
#include "tools/compiler/passes/work_item_queries.hpp"

namespace sluice::compiler {

using sycl::detail::code_image;
using sycl::detail::image_stage;

namespace {

bool apply_restriction(llvm::Function& kernel) {
  if (!kernel.hasFnAttribute(restriction_attribute)) return false;
  restrict_captured_pointers(kernel, *kernel.getArg(0));
  return true;
}

}  // namespace

OffloadTarget::OffloadTarget(const Compilation& compilation, Description description)
    : compilation_(compilation), description_(std::move(description)) {}

OffloadTarget::~OffloadTarget() = default;

std::unique_ptr<llvm::Module> OffloadTarget::split_off_tuned(llvm::Module&) const { return nullptr; }

Arguments OffloadTarget::bare_compiler() const {
  return Arguments{compilation_.clang, "-fsycl", "-fsycl-device-only",
                   "--offload-targets=" + description_.triple, "-nogpulib", "-O2", "-Xclang",
                   "-disable-llvm-passes", "-w", "-Qunused-arguments", "-D__SLUICE_OFFLOAD__",
                   // Types have the host's layout.
                   "-Xclang",
                   std::numeric_limits<long double>::digits == 64 ? "-mlong-double-80" : "-mlong-double-128",
                   fmt::format("-fnew-alignment={}", __STDCPP_DEFAULT_NEW_ALIGNMENT__),
                   "-U__BIGGEST_ALIGNMENT__",
                   fmt::format("-D__BIGGEST_ALIGNMENT__={}", alignof(std::max_align_t)),
                   // The first makes libraries take this for CUDA C++; the second is anybody's name.
                   "-U__CUDA_ARCH__", "-USPIRV"} +
         description_.clang_options;
}

Arguments OffloadTarget::device_pass() const {
  Arguments command = bare_compiler();
  for (const Arguments& option : source_options(compilation_.options).each) {
    // The host's processor decides macros, and with them the layout of types.
    if (option.size() == 1 && option[0].starts_with("-m")) command.emplace_back("-Xarch_host");
    command = std::move(command) + option;
  }
  command = std::move(command) + (description_.keeps_lines
                                      ? Arguments{"-gline-directives-only"}
                                      : Arguments{"-gline-tables-only", "-fdebug-compilation-dir=."});
  command.emplace_back("-U_FORTIFY_SOURCE");
  // These builtins become intrinsics with two results, which no C function can stand in for.
  for (const char* name : {"frexp", "frexpf", "modf", "modff", "sincos", "sincosf"}) {
    command.insert(command.end(),
                   {fmt::format("-fno-builtin-{}", name), fmt::format("-D__builtin_{0}=::{0}", name)});
  }
  return command;
}

void OffloadTarget::start_llvm() {
  if (machine_) return;
  initialize_back_end();
  std::vector<const char*> options{"sluice-c++", "-disable-auto-upgrade-debug-info"};
  for (const std::string& option : description_.llvm_options) options.push_back(option.c_str());
  llvm::cl::ParseCommandLineOptions(static_cast<int>(options.size()), options.data());

  const llvm::Triple triple(description_.machine_triple);
  std::string error;
  const llvm::Target* back_end = llvm::TargetRegistry::lookupTarget(triple, error);
  if (back_end == nullptr) throw Failure(fmt::format("LLVM cannot make {}: {}", name(), error));
  machine_.reset(back_end->createTargetMachine(triple, description_.processor, "", {}, std::nullopt));
}

DeviceCode OffloadTarget::compile(std::string_view ir) {
  start_llvm();
  const auto module = parse_device_pass(ir);
  const AnnotatedKernels annotated = read_annotations(*module, kernels_of(*module));
  unroll_bounded_recursion(*module);
  mark_failures(*module);
  prepare(*module);
  const std::vector<std::string> exported = exported_functions(*module);
  const std::string functions = exported.empty() ? "" : bitcode_of(*extract(*module, exported));
  DeviceCode code{finish(*module, Externals::may_follow, annotated), {}};
  if (!exported.empty())
    code.images.push_back({id(), image_stage::external_functions, 0, exported, functions});
  for (const auto& [symbol, kernel] : annotated) code.attributes[symbol][id()] = kernel.attributes;
  return code;
}

Images OffloadTarget::link(std::string_view kernels, const std::vector<std::string_view>& functions) {
  start_llvm();
  const auto module = parse_module(kernels);
  link_external_functions(*module, functions);
  return finish(*module, Externals::complete, {});
}

Images OffloadTarget::finish(llvm::Module& module, Externals externals, const AnnotatedKernels& annotated) {
  if (kernels_of(module).empty()) return {};
  const std::unique_ptr<llvm::Module> tuned = split_off_tuned(module);
  simplify(module, externals);
  // Before the libraries come in: what they use is not the user's to list.
  for (const auto& [symbol, kernel] : annotated)
    warn_of_unlisted_aspects(symbol, kernel, analyze(*module.getFunction(symbol)).features);
  add_libraries(module);

  Functions twins;
  for (llvm::Function* kernel : kernels_of(module)) {
    if (gains_by_tuning(*kernel)) twins.push_back(tuned->getFunction(kernel->getName()));
  }
  Images images = images_of(module, externals, annotated);
  if (twins.empty()) return images;
  keep_only(*tuned, twins);
  simplify(*tuned, externals);
  add_libraries(*tuned);
  Images preferred = images_of(*tuned, externals, annotated);
  std::erase_if(preferred,
                [](const code_image& image) { return image.stage == image_stage::unlinked_kernels; });
  std::ranges::move(images, std::back_inserter(preferred));
  return preferred;
}

Images OffloadTarget::images_of(llvm::Module& module, Externals externals,
                                const AnnotatedKernels& annotated) {
  std::map<std::pair<image_stage, Needs>, std::vector<std::string>> groups;
  std::set<std::string> errors;
  Images images;
  for (llvm::Function* kernel : kernels_of(module)) {
    const std::string symbol = kernel->getName().str();
    KernelAnalysis analysis = analyze(*kernel);
    if (analysis.uses_images) continue;
    if (externals == Externals::complete) errors.merge(analysis.unresolved);
    errors.merge(analysis.errors);
    const image_stage stage =
        analysis.unresolved.empty() ? image_stage::ready : image_stage::unlinked_kernels;
    if (stage == image_stage::ready) {
      KernelWithGlobals longer = pass_device_globals(*kernel);
      kernel = &longer.kernel;
      if (!longer.symbols.empty())
        images.push_back({id(), image_stage::device_globals, 0, {symbol}, std::move(longer.symbols)});
    }
    Needs needs{.features = analysis.features,
                .has_large_arguments = argument_bytes(*kernel) > ordinary_argument_bytes};
    if (const auto found = annotated.find(symbol); found != annotated.end()) {
      apply_attributes(*kernel, found->second.attributes, analysis.features);
      needs.sub_group_size = found->second.attributes.sub_group_size;
    }
    needs = needs_of_image(needs);
    needs.can_fail = can_fail(*kernel);
    needs.has_twin = gains_by_tuning(*kernel);
    needs.features |= conventions_of(*kernel);
    groups[{stage, needs}].push_back(symbol);
  }
  for (const std::string& error : errors) fmt::print(stderr, "{}\n", error);
  if (!errors.empty()) throw Failure("");

  for (const auto& [group, kernels] : groups) {
    code_image image{id(), group.first, group.second.features, kernels, {}};
    if (image.stage == image_stage::ready) {
      emit(module, std::move(image), images);
    } else {
      image.content = bitcode_of(*extract(module, kernels));
      images.push_back(std::move(image));
    }
  }
  return images;
}

void OffloadTarget::optimize(llvm::Module& module) const {
  const Functions kernels = kernels_of(module);
  keep_only(module, kernels);
  keep_variables_opaque(module);
  mark_for_inlining(module, kernels);
  run_passes(module, description_.pipeline, machine_.get());
}

void OffloadTarget::simplify(llvm::Module& module, Externals externals) const {
  const auto changes_any = [&](bool (*rewrite)(llvm::Function&)) {
    return llvm::count_if(kernels_of(module), [&](llvm::Function* kernel) { return rewrite(*kernel); }) != 0;
  };
  // Most modules ask nothing, and are spared a pass.
  if (asks_of_its_kernel(module)) {
    keep_only(module, kernels_of(module));
    mark_for_inlining(module, kernels_of(module));
    run_passes(module, "function(sroa),always-inline,globaldce", machine_.get());
  }
  answer_kernel_queries(module);
  move_group_variables_to_local_memory(module);
  optimize(module);
  // A kernel's last call of another file may have gone.
  answer_kernel_queries(module);
  // Each round resolves the tables inside the functions of the last. Recursion through a table never ends.
  constexpr int deepest_nesting = 4;
  for (int depth = 0; depth < deepest_nesting && changes_any(resolve_function_tables); ++depth)
    optimize(module);
  // By the link step a kernel's own loops are inlined, and cannot be told from the work-group's scope.
  const bool shares = externals == Externals::may_follow && changes_any(share_work_group);
  if (run_work_items_in_turn(module) || shares) {
    optimize(module);
    for (int depth = 0; depth < deepest_nesting && changes_any(resolve_function_tables); ++depth)
      optimize(module);
  }
  if (changes_any(narrow_long_double)) optimize(module);
  if (changes_any(apply_restriction)) optimize(module);
}

const std::string& OffloadTarget::device_library() {
  if (!device_library_.empty()) return device_library_;
  const std::filesystem::path library = compilation_.temporary.file(".bc");
  const Arguments options{"-c",
                          "-emit-llvm",
                          "-fno-builtin",
                          "-fno-math-errno",
                          "-ffp-contract=off",
                          fmt::format("-DHOST_FP_ILOGB0={}", FP_ILOGB0),
                          fmt::format("-DHOST_FP_ILOGBNAN={}", FP_ILOGBNAN)};
  const std::filesystem::path source = compilation_.libraries / "sluice/device-library/all.inc";
  if (!run(bare_compiler() + options + Arguments{"-x", "c++", source, "-o", library})) {
    throw Failure("the device library does not compile");
  }
  return device_library_ = read_file(library);
}

void OffloadTarget::add_libraries(llvm::Module& module) {
  lower_to_library_calls(module, description_.calling_convention);
  const bool calls_c_library = llvm::any_of(module, [&](const llvm::Function& function) {
    return function.isDeclaration() && !function.use_empty() && !is_external(function) &&
           !is_device_builtin(function.getName()) && !is_in_vendor_library(function.getName());
  });
  if (calls_c_library) link_needed(module, device_library());
  if (!link_vendor_library(module) && !calls_c_library) return;
  // At once, while no pass can take the new functions for the C library's and put intrinsics back.
  mark_for_inlining(module, kernels_of(module));
  run_passes(module, "always-inline", machine_.get());
  optimize(module);
}

void OffloadTarget::emit(const llvm::Module& module, code_image image, Images& images) {
  const std::filesystem::path output = compilation_.temporary.file(".image");
  const std::filesystem::path messages = compilation_.temporary.file(".messages");
  const std::filesystem::path obstacle = compilation_.temporary.file(".obstacle");
  const std::filesystem::path log = compilation_.temporary.file(".log");
  const auto write_image = [&] {
    const auto part = extract(module, image.kernels);
    for (llvm::GlobalVariable& variable : part->globals()) {
      if (variable.hasLinkOnceLinkage()) variable.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
    std::string text;
    for (const std::string& message : report_failures(*part)) text += message + '\0';
    write_file(messages, text);
    keep_line_directives_only(*part);
    try {
      write_file(output, translate(*part, *machine_));
    } catch (const Untranslatable& reason) {
      write_file(obstacle, reason.what());
    }
  };

  // In a process of its own, so that the kernel can be named even if the back end crashes on it.
  const bool crashed = !Child(write_image, log).succeeded();
  if (!crashed && !std::filesystem::exists(obstacle)) {
    if (std::string text = read_file(messages); !text.empty())
      images.push_back({id(), image_stage::failure_messages, 0, image.kernels, std::move(text)});
    image.content = read_file(output);
    std::ranges::move(machine_code_of(image), std::back_inserter(images));
    images.push_back(std::move(image));
  } else if (image.kernels.size() > 1) {
    code_image second_half = image;
    const auto half = static_cast<std::ptrdiff_t>(image.kernels.size() / 2);
    image.kernels.erase(image.kernels.begin() + half, image.kernels.end());
    second_half.kernels.erase(second_half.kernels.begin(), second_half.kernels.begin() + half);
    emit(module, std::move(image), images);
    emit(module, std::move(second_half), images);
  } else if (crashed) {
    fmt::print(stderr, "{}", read_file(log));
    throw Failure(
        fmt::format("the {} back end failed on the kernel '{}'; -fsycl-targets= can leave that target out",
                    name(), kernel_name(image.kernels[0])));
  } else {
    fmt::print(stderr, "sluice-c++: warning: the kernel '{}' gets no {} code: {}\n",
               kernel_name(image.kernels[0]), name(), read_file(obstacle));
  }
}

}  // namespace sluice::compiler
