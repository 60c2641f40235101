#pragma once

#include <array>
#include <string_view>

namespace sluice::compiler {

/// SPIR-V's storage classes, by the address space that clang gives each.
inline constexpr std::array<std::string_view, 5> storage_classes{"Function", "CrossWorkgroup",
                                                                 "UniformConstant", "Workgroup", "Generic"};

inline constexpr unsigned constant_address_space = 2;
inline constexpr unsigned generic_address_space = 4;

}  // namespace sluice::compiler
