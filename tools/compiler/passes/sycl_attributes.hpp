#pragma once

#include <array>
#include <string_view>

/// SYCL's attributes reach LLVM's IR as annotations of functions: `annotate("sycl::name", evaluator(...))`.
namespace sluice::compiler {

enum class AttributeKind {
  work_group_size,
  work_group_size_hint,
  sub_group_size,
  aspects,
  vector_type_hint,
  restriction
};

struct SyclAttribute {
  AttributeKind kind;
  std::string_view name;
  /// Makes one constant of the attribute's arguments: a count and that many numbers, or a type's mangled
  /// name.
  std::string_view evaluator;
};

inline constexpr std::array<SyclAttribute, 6> sycl_attributes{{
    {AttributeKind::work_group_size, "reqd_work_group_size", "__sluice_sizes"},
    {AttributeKind::work_group_size_hint, "work_group_size_hint", "__sluice_sizes"},
    {AttributeKind::sub_group_size, "reqd_sub_group_size", "__sluice_size"},
    {AttributeKind::aspects, "device_has", "__sluice_aspects"},
    {AttributeKind::vector_type_hint, "vec_type_hint", "__builtin_sycl_unique_stable_name"},
    {AttributeKind::restriction, "kernel_args_restrict", "__sluice_aspects"},
}};

}  // namespace sluice::compiler
