#include "tools/compiler/passes/annotations.hpp"

#include <fmt/core.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include <sycl/detail/aspect_name.hpp>

#include "tools/compiler/passes/kernel_analysis.hpp"
#include "tools/compiler/passes/restriction.hpp"
#include "tools/compiler/passes/sycl_attributes.hpp"
#include "tools/compiler/support/failure.hpp"
#include "tools/compiler/support/options.hpp"

namespace sluice::compiler {
namespace {

using sycl::detail::kernel_attributes;

struct Annotation {
  const SyclAttribute* attribute;
  /// The evaluator's result.
  const llvm::Constant* argument;
  std::string location;
};
using Annotations = std::map<const llvm::Value*, std::vector<Annotation>>;

const llvm::Constant* constant_at(const llvm::Value* pointer) {
  return llvm::cast<llvm::GlobalVariable>(pointer->stripPointerCastsAndAliases())->getInitializer();
}

std::string string_at(const llvm::Value* pointer) {
  const auto* characters = llvm::dyn_cast<llvm::ConstantDataSequential>(constant_at(pointer));
  return characters != nullptr ? characters->getAsString().split('\0').first.str() : "";
}

std::uint64_t number_in(const llvm::Constant* structure, unsigned index) {
  return structure->getAggregateElement(index)->getUniqueInteger().getZExtValue();
}

std::vector<std::uint64_t> numbers_in(const llvm::Constant* counted) {
  std::vector<std::uint64_t> numbers(number_in(counted, 0));
  for (unsigned i = 0; i < numbers.size(); ++i) numbers[i] = number_in(counted, i + 1);
  return numbers;
}

Annotations annotations_in(const llvm::Module& module) {
  Annotations annotations;
  const llvm::GlobalVariable* list = module.getNamedGlobal("llvm.global.annotations");
  if (list == nullptr) return annotations;
  for (const llvm::Value* element : list->getInitializer()->operands()) {
    // The function, the annotation's text, file and line, and a structure of its arguments.
    const auto* entry = llvm::cast<llvm::ConstantStruct>(element);
    const std::string text = string_at(entry->getOperand(1));
    for (const SyclAttribute& attribute : sycl_attributes) {
      if (text != fmt::format("sycl::{}", attribute.name)) continue;
      annotations[entry->getOperand(0)->stripPointerCastsAndAliases()].push_back(
          {&attribute, constant_at(entry->getOperand(4))->getAggregateElement(0U),
           fmt::format("{}:{}", string_at(entry->getOperand(2)), number_in(entry, 3))});
    }
  }
  return annotations;
}

bool is_sluices(const llvm::Function* function) {
  return matches(function->getName(), "_ZN4sycl6detail* _ZNK4sycl6detail* _ZZN4sycl6detail*");
}

/// What `root` calls or hands to a call, and what those of them that pass `looks_into` call, and so on.
template <typename Predicate>
std::set<const llvm::Function*> reached_from(const llvm::Function* root, Predicate looks_into) {
  std::set<const llvm::Function*> reached;
  for (llvm::SmallVector<const llvm::Function*> pending{root}; !pending.empty();) {
    for (const llvm::Instruction& instruction : llvm::instructions(*pending.pop_back_val())) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr) continue;
      for (const llvm::Value* operand : call->operand_values()) {
        const auto* callee = llvm::dyn_cast<llvm::Function>(operand->stripPointerCastsAndAliases());
        if (callee != nullptr && reached.insert(callee).second && looks_into(callee))
          pending.push_back(callee);
      }
    }
  }
  return reached;
}

/// Takes one of the attributes of the function that the user gave as the kernel.
void take_own(const Annotation& annotation, llvm::Function& entry_point, AnnotatedKernel& kernel) {
  const auto set = [&]<typename T>(T& field, T value) {
    if (field != T() && field != value) {
      fmt::print(stderr, "{}: error: the kernel has the attribute {} twice, with different arguments\n",
                 annotation.location, annotation.attribute->name);
      throw Failure("");
    }
    field = std::move(value);
  };
  kernel_attributes& attributes = kernel.attributes;
  const llvm::Constant* const argument = annotation.argument;
  kernel.location = annotation.location;
  switch (annotation.attribute->kind) {
    case AttributeKind::work_group_size: return set(attributes.work_group_size, numbers_in(argument));
    case AttributeKind::work_group_size_hint:
      return set(attributes.work_group_size_hint, numbers_in(argument));
    case AttributeKind::sub_group_size: return set(attributes.sub_group_size, numbers_in(argument)[0]);
    case AttributeKind::aspects: return set(kernel.listed_aspects, std::optional(numbers_in(argument)[0]));
    case AttributeKind::restriction: return entry_point.addFnAttr(restriction_attribute);
    case AttributeKind::vector_type_hint: {
      constexpr std::string_view lead_in = "typeinfo name for ";
      const std::string type = demangle(string_at(argument));
      return set(attributes.vector_type_hint, type.substr(type.starts_with(lead_in) ? lead_in.size() : 0));
    }
  }
}

}  // namespace

AnnotatedKernels read_annotations(const llvm::Module& module, const Functions& entry_points) {
  AnnotatedKernels kernels;
  const Annotations annotations = annotations_in(module);
  if (annotations.empty()) return kernels;
  for (llvm::Function* kernel : entry_points) {
    // Only Sluice's own functions lie between an entry point and the user's kernel.
    const auto outermost = reached_from(kernel, is_sluices);
    for (const llvm::Function* function : reached_from(kernel, [](const llvm::Function*) { return true; })) {
      const auto found = annotations.find(function);
      if (found == annotations.end()) continue;
      for (const Annotation& annotation : found->second) {
        if (outermost.contains(function)) take_own(annotation, *kernel, kernels[kernel->getName().str()]);
        if (annotation.attribute->kind == AttributeKind::aspects)
          kernels[kernel->getName().str()].attributes.aspects |= numbers_in(annotation.argument)[0];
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

}  // namespace sluice::compiler
