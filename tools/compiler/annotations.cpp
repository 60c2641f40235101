#include "annotations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include <sycl/detail/aspect_name.hpp>

#include "kernel_analysis.hpp"
#include "system.hpp"

namespace sluice::compiler {
namespace {

using sycl::detail::kernel_attributes;

struct Annotation {
  const SyclAttribute* attribute;
  /// The evaluator's result.
  Value* argument;
  std::string location;
};
using Annotations = std::map<Value*, std::vector<Annotation>>;

/// The global that a pointer constant is cast from, or is an alias of.
Value* global_behind(Value* pointer) {
  while (llvm::IsAConstantExpr(pointer) != nullptr || llvm::IsAGlobalAlias(pointer) != nullptr)
    pointer = llvm::GetOperand(pointer, 0);
  return pointer;
}

Value* constant_at(Value* pointer) { return llvm::GetInitializer(global_behind(pointer)); }

std::string string_at(Value* pointer) {
  Value* characters = constant_at(pointer);
  if (llvm::IsAConstantDataSequential(characters) == nullptr) return "";
  std::size_t size = 0;
  return llvm::GetAsString(characters, &size);
}

std::vector<std::uint64_t> numbers_in(Value* counted) {
  const auto element = [&](std::size_t index) {
    return llvm::ConstIntGetZExtValue(llvm::GetAggregateElement(counted, static_cast<unsigned>(index)));
  };
  std::vector<std::uint64_t> numbers(element(0));
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = element(i + 1);
  return numbers;
}

Annotations annotations_in(const Module& module) {
  Annotations annotations;
  Value* list = llvm::GetNamedGlobal(module.get(), "llvm.global.annotations");
  if (list == nullptr) return annotations;
  for (Value* entry : operands_of(llvm::GetInitializer(list))) {
    // The function, the annotation's text, file and line, and a structure of its arguments.
    const Values fields = operands_of(entry);
    const std::string text = string_at(fields[1]);
    for (const SyclAttribute& attribute : sycl_attributes) {
      if (text != fmt::format("sycl::{}", attribute.name)) continue;
      annotations[global_behind(fields[0])].push_back(
          {&attribute, llvm::GetAggregateElement(constant_at(fields[4]), 0),
           fmt::format("{}:{}", string_at(fields[2]), llvm::ConstIntGetZExtValue(fields[3]))});
    }
  }
  return annotations;
}

bool is_sluices(Value* function) {
  const std::string symbol = name_of(function);
  return std::ranges::any_of(std::array{"_ZN4sycl6detail", "_ZNK4sycl6detail"},
                             [&](const char* start) { return symbol.starts_with(start); });
}

class CallGraph {
 public:
  /// What `root` calls, and what those of them that pass `looks_into` call, and so on.
  template <typename Predicate>
  std::set<Value*> reached_from(Value* root, Predicate looks_into) {
    std::set<Value*> reached;
    for (Values pending{root}; !pending.empty();) {
      Value* const caller = pending.back();
      pending.pop_back();
      for (Value* callee : callees_of(caller)) {
        if (reached.insert(callee).second && looks_into(callee)) pending.push_back(callee);
      }
    }
    return reached;
  }

 private:
  const Values& callees_of(Value* function) {
    const auto [entry, is_new] = callees_.try_emplace(function);
    if (!is_new) return entry->second;
    for (Value* instruction : instructions_of(function)) {
      Value* callee = callee_of(instruction);
      if (callee != nullptr && llvm::IsAFunction(global_behind(callee)) != nullptr)
        entry->second.push_back(global_behind(callee));
    }
    return entry->second;
  }

  std::map<Value*, Values> callees_;
};

/// Takes one of the attributes of the function that the user gave as the kernel.
void take_own(const Annotation& annotation, AnnotatedKernel& kernel) {
  const auto set = [&]<typename T>(T& field, T value) {
    if (field != T() && field != value) {
      fmt::print(stderr, "{}: error: the kernel has the attribute {} twice, with different arguments\n",
                 annotation.location, annotation.attribute->name);
      throw Failure("");
    }
    field = std::move(value);
  };
  kernel_attributes& attributes = kernel.attributes;
  Value* const argument = annotation.argument;
  kernel.location = annotation.location;
  switch (annotation.attribute->kind) {
    case AttributeKind::work_group_size: return set(attributes.work_group_size, numbers_in(argument));
    case AttributeKind::work_group_size_hint:
      return set(attributes.work_group_size_hint, numbers_in(argument));
    case AttributeKind::sub_group_size: return set(attributes.sub_group_size, numbers_in(argument)[0]);
    case AttributeKind::aspects: return set(kernel.listed_aspects, std::optional(numbers_in(argument)[0]));
    case AttributeKind::vector_type_hint: {
      constexpr std::string_view lead_in = "typeinfo name for ";
      const std::string type = demangle(string_at(argument));
      return set(attributes.vector_type_hint, type.substr(type.starts_with(lead_in) ? lead_in.size() : 0));
    }
  }
}

}  // namespace

AnnotatedKernels read_annotations(const Module& module) {
  AnnotatedKernels kernels;
  const Annotations annotations = annotations_in(module);
  if (annotations.empty()) return kernels;
  CallGraph calls;
  for (Value* kernel : kernels_of(module)) {
    // Only Sluice's own functions lie between an entry point and the user's kernel.
    const std::set<Value*> outermost = calls.reached_from(kernel, is_sluices);
    for (Value* function : calls.reached_from(kernel, [](Value*) { return true; })) {
      const auto found = annotations.find(function);
      if (found == annotations.end()) continue;
      for (const Annotation& annotation : found->second) {
        if (outermost.contains(function)) take_own(annotation, kernels[name_of(kernel)]);
        if (annotation.attribute->kind == AttributeKind::aspects)
          kernels[name_of(kernel)].attributes.aspects |= numbers_in(annotation.argument)[0];
      }
    }
  }
  return kernels;
}

void warn_of_unlisted_aspects(const std::string& symbol, const AnnotatedKernel& kernel,
                              std::uint64_t features) {
  using namespace sycl::detail;
  if (!kernel.listed_aspects) return;
  for (const auto& [feature, aspect] : {std::pair{needs_fp16, sycl::aspect::fp16},
                                        {needs_fp64, sycl::aspect::fp64},
                                        {needs_atomic64, sycl::aspect::atomic64}}) {
    if ((features & feature) == 0 || (*kernel.listed_aspects & bit_of(aspect)) != 0) continue;
    fmt::print(stderr, "{}: warning: the kernel '{}' needs aspect::{}, which its device_has does not list\n",
               kernel.location, kernel_name(symbol), aspect_name(aspect));
  }
}

void apply_attributes(Value* kernel, const kernel_attributes& attributes, sycl::detail::device_target target,
                      std::uint64_t features) {
  if (target == sycl::detail::device_target::ptx) {
    // The driver then gives the kernel no more registers than a group of that size can have.
    constexpr std::uint64_t largest_group = 1024;
    std::uint64_t items = 1;
    for (const std::uint64_t extent : attributes.work_group_size)
      items *= std::min(extent, largest_group + 1);
    if (!attributes.work_group_size.empty() && items <= largest_group)
      llvm::AddTargetDependentFunctionAttr(kernel, "nvvm.maxntid", std::to_string(items).c_str());
    return;
  }
  // A device without sub-groups reports a size of one, and its driver refuses to be asked for it.
  const bool uses_sub_groups = (features & sycl::detail::needs_sub_groups) != 0;
  if (attributes.sub_group_size <= (uses_sub_groups ? 0 : 1)) return;
  constexpr std::string_view kind = "intel_reqd_sub_group_size";
  llvm::Context* context = llvm::GetTypeContext(llvm::TypeOf(kernel));
  llvm::Metadata* size = llvm::ValueAsMetadata(
      llvm::ConstInt(llvm::IntTypeInContext(context, 32), attributes.sub_group_size, 0));
  llvm::GlobalSetMetadata(kernel, llvm::GetMDKindIDInContext(context, kind.data(), kind.size()),
                          llvm::MDNodeInContext2(context, &size, 1));
}

}  // namespace sluice::compiler
