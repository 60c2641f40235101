#include "device_backend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "kernel_analysis.hpp"
#include "lowering.hpp"

namespace sluice::compiler {
namespace {

using sycl::detail::code_image;
using sycl::detail::image_stage;

void set_llvm_options(Target target) {
  std::vector<const char*> options{"sluice-c++", "-disable-auto-upgrade-debug-info"};
  if (target == Target::ptx) {
    options.push_back("-nvvm-reflect-add=__CUDA_PREC_SQRT=1");
  } else {
    // The closed form of a loop needs an integer wider than its counter.
    options.insert(options.end(), {"-spirv-ext=+SPV_INTEL_subgroups", "-replexitval=never"});
  }
  llvm::ParseCommandLineOptions(static_cast<int>(options.size()), options.data(), "");
}

llvm::Machine* make_machine(const Toolchain& toolchain, Target target) {
  llvm::load(toolchain.clang);
  set_llvm_options(target);
  // Every driver that takes SPIR-V takes version 1.2.
  const char* triple = target == Target::ptx ? triple_of(target) : "spirv64v1.2-unknown-unknown";
  llvm::Target* found = nullptr;
  char* error = nullptr;
  if (llvm::GetTargetFromTriple(triple, &found, &error) != 0) {
    throw Failure(fmt::format("clang's LLVM cannot make {}: {}", name_of(target), error));
  }
  if (target == Target::spirv)
    return llvm::CreateTargetMachine(found, triple, "", "", llvm::Effort::none, 0, 0);
  return llvm::CreateTargetMachine(found, triple, toolchain.cuda_architecture.c_str(), "",
                                   llvm::Effort::aggressive, 0, 0);
}

unsigned attribute_kind(std::string_view name) {
  return llvm::GetEnumAttributeKindForName(name.data(), name.size());
}

/// Static objects are the host's to construct. Their list goes before the text is parsed, because for SPIR-V
/// clang writes an ill-typed one if a template's static member or an inline variable is among them.
std::string without_static_constructors(std::string_view ir) {
  std::string text(ir);
  if (const std::size_t line = text.find("\n@llvm.global_ctors = "); line != std::string::npos) {
    text.erase(line, text.find('\n', line + 1) - line);
  }
  return text;
}

/// Keeps `roots` visible and lets every other definition go when it is unused.
void internalize(const Module& module, const std::set<Value*>& roots) {
  for (const char* list : {"llvm.used", "llvm.compiler.used", "llvm.global.annotations"}) {
    if (Value* global = llvm::GetNamedGlobal(module.get(), list)) llvm::DeleteGlobal(global);
  }
  for (Value* global : globals_of(module)) {
    if (llvm::IsDeclaration(global) != 0) continue;
    if (llvm::IsAFunction(global) != nullptr || llvm::IsAGlobalVariable(global) != nullptr)
      llvm::SetComdat(global, nullptr);
    llvm::SetVisibility(global, 0);
    llvm::SetLinkage(global, roots.contains(global) ? llvm::Linkage::external : llvm::Linkage::internal);
  }
}

/// Without this, a variable that only the host writes would become a constant with its initial value.
void keep_variables_opaque(const Module& module) {
  for (Value* global : globals_of(module)) {
    if (llvm::IsAGlobalVariable(global) != nullptr && llvm::IsGlobalConstant(global) == 0 &&
        llvm::GetPointerAddressSpace(llvm::TypeOf(global)) != llvm::local_address_space &&
        !is_inside_libdevice(name_of(global))) {
      llvm::SetLinkage(global, llvm::Linkage::external);
    }
  }
}

void mark_for_inlining(const Module& module) {
  llvm::Attribute* always =
      llvm::CreateEnumAttribute(llvm::GetModuleContext(module.get()), attribute_kind("alwaysinline"), 0);
  for (Value* function : functions_of(module)) {
    if (llvm::IsDeclaration(function) != 0) continue;
    for (const char* name : {"target-cpu", "target-features"}) {
      llvm::RemoveStringAttributeAtIndex(function, llvm::function_index, name,
                                         static_cast<unsigned>(std::strlen(name)));
    }
    if (is_kernel(function) || is_inside_libdevice(name_of(function))) continue;
    for (const char* name : {"optnone", "noinline"}) {
      llvm::RemoveEnumAttributeAtIndex(function, llvm::function_index, attribute_kind(name));
    }
    llvm::AddAttributeAtIndex(function, llvm::function_index, always);
  }
}

template <typename Predicate>
bool calls_undefined(const Module& module, Predicate wanted) {
  return std::ranges::any_of(functions_of(module), [&](Value* function) {
    return llvm::IsDeclaration(function) != 0 && llvm::GetFirstUse(function) != nullptr && wanted(function);
  });
}

}  // namespace

DeviceBackend::DeviceBackend(const Toolchain& toolchain, Target target, TemporaryFolder& temporary)
    : toolchain_(toolchain),
      target_(target),
      temporary_(temporary),
      machine_(make_machine(toolchain, target)) {}

DeviceCode DeviceBackend::compile(std::string_view ir) {
  const Module module = parse_module(without_static_constructors(ir));
  const AnnotatedKernels annotated = read_annotations(module);
  std::vector<std::string> exported;
  for (Value* function : functions_of(module)) {
    const llvm::Linkage linkage = llvm::GetLinkage(function);
    if (is_external(function) && llvm::IsDeclaration(function) == 0 &&
        (linkage == llvm::Linkage::external || linkage == llvm::Linkage::weak)) {
      exported.push_back(name_of(function));
    }
  }
  const std::string functions = exported.empty() ? "" : bitcode_of(extract(module, exported));
  DeviceCode code{finish(module, Externals::may_follow, annotated), {}};
  if (!exported.empty())
    code.images.push_back({target_, image_stage::external_functions, 0, exported, functions});
  for (const auto& [symbol, kernel] : annotated) code.attributes[symbol][target_] = kernel.attributes;
  return code;
}

Images DeviceBackend::link(std::string_view kernels, const std::vector<std::string_view>& functions) {
  const Module module = parse_module(kernels);
  // External functions call each other, in any order of objects.
  const auto undefined = [&] {
    std::set<std::string> names;
    for (Value* function : functions_of(module)) {
      if (llvm::IsDeclaration(function) != 0 && is_external(function)) names.insert(name_of(function));
    }
    return names;
  };
  for (std::set<std::string> before; before != undefined();) {
    before = undefined();
    for (const std::string_view library : functions) link_needed(module, library);
  }
  return finish(module, Externals::complete);
}

Images DeviceBackend::finish(const Module& module, Externals externals, const AnnotatedKernels& annotated) {
  if (kernels_of(module).empty()) return {};
  optimize(module);
  // Before the libraries come in: what they use is not the user's to list.
  for (const auto& [symbol, kernel] : annotated) {
    warn_of_unlisted_aspects(symbol, kernel,
                             analyze(llvm::GetNamedFunction(module.get(), symbol.c_str())).features);
  }
  add_libraries(module);

  // A driver refuses a whole SPIR-V module for one feature or size of sub-group that it lacks, so kernels are
  // grouped by need.
  struct Needs {
    image_stage stage;
    std::uint64_t features;
    std::uint64_t sub_group_size;
    auto operator<=>(const Needs&) const = default;
  };
  std::map<Needs, std::vector<std::string>> groups;
  std::set<std::string> errors;
  for (Value* kernel : kernels_of(module)) {
    KernelAnalysis analysis = analyze(kernel);
    if (analysis.uses_images) continue;
    if (externals == Externals::complete) errors.merge(analysis.unresolved);
    errors.merge(analysis.errors);
    const image_stage stage =
        analysis.unresolved.empty() ? image_stage::ready : image_stage::unlinked_kernels;
    Needs needs{stage, analysis.features, 0};
    if (const auto found = annotated.find(name_of(kernel)); found != annotated.end()) {
      apply_attributes(kernel, found->second.attributes, target_, analysis.features);
      needs.sub_group_size = found->second.attributes.sub_group_size;
    }
    groups[target_ == Target::spirv ? needs : Needs{stage, 0, 0}].push_back(name_of(kernel));
  }
  for (const std::string& error : errors) fmt::print(stderr, "{}\n", error);
  if (!errors.empty()) throw Failure("");

  Images images;
  for (const auto& [needs, kernels] : groups) {
    code_image image{target_, needs.stage, needs.features, kernels, {}};
    if (image.stage == image_stage::ready) {
      emit(module, std::move(image), images);
    } else {
      image.content = bitcode_of(extract(module, kernels));
      images.push_back(std::move(image));
    }
  }
  return images;
}

void DeviceBackend::run_passes(const Module& module, const char* passes) const {
  llvm::PassOptions* options = llvm::CreatePassBuilderOptions();
  // Drivers vectorize across work-items.
  llvm::PassBuilderOptionsSetLoopVectorization(options, 0);
  llvm::PassBuilderOptionsSetLoopInterleaving(options, 0);
  llvm::PassBuilderOptionsSetSLPVectorization(options, 0);
  llvm::Error* error = llvm::RunPasses(module.get(), passes, machine_, options);
  llvm::DisposePassBuilderOptions(options);
  if (error != nullptr) throw Failure(llvm::GetErrorMessage(error));
}

void DeviceBackend::optimize(const Module& module) const {
  const Values kernels = kernels_of(module);
  internalize(module, {kernels.begin(), kernels.end()});
  run_passes(module, "globaldce");
  keep_variables_opaque(module);
  mark_for_inlining(module);
  run_passes(module, target_ == Target::ptx ? "default<O3>" : "default<O2>");
}

void DeviceBackend::add_libraries(const Module& module) {
  lower_to_library_calls(module);
  const auto is_foreign = [](Value* function) {
    return !is_device_builtin(name_of(function)) && !is_external(function);
  };
  const auto is_in_libdevice = [](Value* function) { return name_of(function).starts_with("__nv_"); };
  if (!calls_undefined(module, is_foreign)) return;

  if (calls_undefined(module,
                      [&](Value* function) { return is_foreign(function) && !is_in_libdevice(function); })) {
    const std::filesystem::path library = temporary_.file(".bc");
    if (!run(toolchain_.device_compiler(target_) +
             Arguments{"-c", "-emit-llvm", "-fno-builtin", "-fno-math-errno", "-x", "c++",
                       toolchain_.device_library_source(), "-o", library})) {
      throw Failure("the device library does not compile");
    }
    link_needed(module, read_file(library));
  }
  if (toolchain_.libdevice && calls_undefined(module, is_in_libdevice))
    link_needed(module, read_file(*toolchain_.libdevice));
  // At once, while no pass can take the new functions for the C library's and put intrinsics back.
  mark_for_inlining(module);
  run_passes(module, "always-inline");
  optimize(module);
}

Module DeviceBackend::extract(const Module& module, const std::vector<std::string>& functions) const {
  Module copy(llvm::CloneModule(module.get()));
  std::set<Value*> roots;
  for (const std::string& name : functions) roots.insert(llvm::GetNamedFunction(copy.get(), name.c_str()));
  internalize(copy, roots);
  run_passes(copy, "globaldce");
  return copy;
}

void DeviceBackend::emit(const Module& module, code_image image, Images& images) {
  const std::filesystem::path output = temporary_.file(".image");
  const std::filesystem::path log = temporary_.file(".log");
  const auto translate = [&] {
    const Module part = extract(module, image.kernels);
    llvm::StripModuleDebugInfo(part.get());
    if (target_ == Target::spirv) {
      run_passes(part, "function(lower-switch)");
      lower_for_spirv(part);
      run_passes(part, "function(dce),globaldce");
      llvm::SetTarget(part.get(), "spirv64v1.2-unknown-unknown");
    }
    char* error = nullptr;
    llvm::Buffer* code = nullptr;
    const auto type = target_ == Target::ptx ? llvm::FileType::assembly : llvm::FileType::object;
    if (llvm::TargetMachineEmitToMemoryBuffer(machine_, part.get(), type, &error, &code) != 0)
      throw Failure(error);
    write_file(output, take(code));
  };

  // The back ends abort on what they cannot translate. That costs the one kernel this one target.
  if (Child(translate, log).succeeded()) {
    image.content = read_file(output);
    images.push_back(std::move(image));
  } else if (image.kernels.size() > 1) {
    code_image second_half = image;
    const auto half = static_cast<std::ptrdiff_t>(image.kernels.size() / 2);
    image.kernels.erase(image.kernels.begin() + half, image.kernels.end());
    second_half.kernels.erase(second_half.kernels.begin(), second_half.kernels.begin() + half);
    emit(module, std::move(image), images);
    emit(module, std::move(second_half), images);
  } else {
    std::string reason = read_file(log);
    reason = reason.substr(0, reason.find('\n'));
    if (const std::size_t lead_in = reason.find("error: "); lead_in != std::string::npos)
      reason.erase(0, lead_in + 7);
    fmt::print(stderr, "sluice-c++: warning: the kernel '{}' gets no {} code: {}\n",
               kernel_name(image.kernels[0]), name_of(target_),
               reason.empty() ? "LLVM's back end crashed on it" : reason);
  }
}

}  // namespace sluice::compiler
