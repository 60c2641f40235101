#pragma once

#include <cstdint>
#include <type_traits>

#include <sycl/functional.hpp>
#include <sycl/memory_model.hpp>

/// The scans and reductions that SPIR-V has instructions for. Only its tuned form uses them.
#if defined(__SLUICE_OFFLOAD__) && defined(__SPIRV__)

// NOLINTBEGIN(bugprone-reserved-identifier)
#define SLUICE_GROUP_INSTRUCTION(name, Narrow, Wide)                                         \
  __attribute__((convergent)) Narrow __spirv_Group##name(int scope, int kind, Narrow value); \
  __attribute__((convergent)) Wide __spirv_Group##name(int scope, int kind, Wide value);
SLUICE_GROUP_INSTRUCTION(FAdd, float, double)
SLUICE_GROUP_INSTRUCTION(FMin, float, double)
SLUICE_GROUP_INSTRUCTION(FMax, float, double)
SLUICE_GROUP_INSTRUCTION(IAdd, std::uint32_t, std::uint64_t)
SLUICE_GROUP_INSTRUCTION(SMin, std::uint32_t, std::uint64_t)
SLUICE_GROUP_INSTRUCTION(SMax, std::uint32_t, std::uint64_t)
SLUICE_GROUP_INSTRUCTION(UMin, std::uint32_t, std::uint64_t)
SLUICE_GROUP_INSTRUCTION(UMax, std::uint32_t, std::uint64_t)
#undef SLUICE_GROUP_INSTRUCTION
// NOLINTEND(bugprone-reserved-identifier)

namespace sycl::detail {

/// With SPIR-V's numbers.
enum class group_operation { reduce = 0, inclusive_scan = 1, exclusive_scan = 2 };

template <typename T, typename Operation, operation Which = operation_of<Operation, T>>
inline constexpr bool has_group_instruction =
    std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8) &&
    (Which == operation::plus || Which == operation::minimum || Which == operation::maximum);

template <memory_scope Scope, group_operation Kind, typename Operation, typename T>
T group_instruction(T value) {
  constexpr int scope = spirv_scope(Scope);
  constexpr int kind = static_cast<int>(Kind);
  constexpr operation which = operation_of<Operation, T>;
  if constexpr (std::is_floating_point_v<T>) {
    if (which == operation::plus) return __spirv_GroupFAdd(scope, kind, value);
    return which == operation::minimum ? __spirv_GroupFMin(scope, kind, value)
                                       : __spirv_GroupFMax(scope, kind, value);
  } else {
    const auto bits = static_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(value);
    if (which == operation::plus) return __spirv_GroupIAdd(scope, kind, bits);
    if (which == operation::minimum)
      return std::is_signed_v<T> ? __spirv_GroupSMin(scope, kind, bits)
                                 : __spirv_GroupUMin(scope, kind, bits);
    return std::is_signed_v<T> ? __spirv_GroupSMax(scope, kind, bits) : __spirv_GroupUMax(scope, kind, bits);
  }
}

}  // namespace sycl::detail

#endif
