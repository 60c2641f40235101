#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <sycl/detail/kernel_attributes.hpp>

#include "ir.hpp"

/// SYCL's attributes reach LLVM's IR as annotations of functions: `annotate("sycl::name", evaluator(...))`.
namespace sluice::compiler {

enum class AttributeKind { work_group_size, work_group_size_hint, sub_group_size, aspects, vector_type_hint };

struct SyclAttribute {
  AttributeKind kind;
  std::string_view name;
  /// Makes one constant of the attribute's arguments: a count and that many numbers, or a type's mangled
  /// name.
  std::string_view evaluator;
};

inline constexpr std::array<SyclAttribute, 5> sycl_attributes{{
    {AttributeKind::work_group_size, "reqd_work_group_size", "__sluice_sizes"},
    {AttributeKind::work_group_size_hint, "work_group_size_hint", "__sluice_sizes"},
    {AttributeKind::sub_group_size, "reqd_sub_group_size", "__sluice_size"},
    {AttributeKind::aspects, "device_has", "__sluice_aspects"},
    {AttributeKind::vector_type_hint, "vec_type_hint", "__builtin_sycl_unique_stable_name"},
}};

struct AnnotatedKernel {
  sycl::detail::kernel_attributes attributes;
  /// What the kernel's own `device_has` lists, if it has one; `attributes` has those of its callees too.
  std::optional<std::uint64_t> listed_aspects;
  /// As `file:line`.
  std::string location;
};

/// By symbol.
using AnnotatedKernels = std::map<std::string, AnnotatedKernel>;

/// The kernels that have attributes, in a module that no pass has changed. Prints errors at the user's lines
/// and throws, if attributes contradict each other.
AnnotatedKernels read_annotations(const Module& module);

/// Warns of each optional feature among `features` that the kernel's `device_has` leaves out.
void warn_of_unlisted_aspects(const std::string& symbol, const AnnotatedKernel& kernel,
                              std::uint64_t features);

/// Tells the back end and the driver what they must know of a kernel's attributes.
void apply_attributes(Value* kernel, const sycl::detail::kernel_attributes& attributes,
                      sycl::detail::device_target target, std::uint64_t features);

}  // namespace sluice::compiler
