#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <sycl/aspect.hpp>
#include <sycl/detail/device_code.hpp>

/// The format in which sluice-c++ hands kernels' attributes to the runtime.
namespace sycl::detail {

/// Zero or empty where a kernel has no such attribute. Extents are as written.
struct kernel_attributes {
  std::vector<std::uint64_t> work_group_size;
  std::vector<std::uint64_t> work_group_size_hint;
  std::uint64_t sub_group_size = 0;
  /// A bit for each sycl::aspect that the kernel, or a function that it calls, asks for.
  std::uint64_t aspects = 0;
  std::string vector_type_hint;
};

constexpr std::uint64_t bit_of(aspect which) { return std::uint64_t{1} << static_cast<int>(which); }

/// Macros may give a kernel other attributes for each target.
using attributes_by_target = std::map<device_target, kernel_attributes>;

/// By symbol, for the kernels that have any.
using attribute_table = std::map<std::string, attributes_by_target>;

/// A table that is not empty follows its translation unit's device_unit, as a record of its own, so that the
/// TBB device reads no device code. The mark's last character is the format's version.
inline constexpr std::string_view attribute_table_mark = "Sluice kernel attributes 1";

inline std::string encode(const attribute_table& table) {
  if (table.empty()) return {};
  record_writer out;
  out.number(table.size());
  for (const auto& [symbol, by_target] : table) {
    out.text(symbol);
    out.number(by_target.size());
    for (const auto& [target, attributes] : by_target) {
      out.number(static_cast<std::uint64_t>(target));
      for (const auto* extents : {&attributes.work_group_size, &attributes.work_group_size_hint}) {
        out.number(extents->size());
        for (const std::uint64_t extent : *extents) out.number(extent);
      }
      out.number(attributes.sub_group_size);
      out.number(attributes.aspects);
      out.text(attributes.vector_type_hint);
    }
  }
  return out.sealed(attribute_table_mark);
}

/// Empty unless `bytes` start with a whole table of this version.
inline attribute_table decode_attribute_table(std::string_view bytes) {
  attribute_table table;
  auto in = record_reader::unseal(bytes, attribute_table_mark);
  if (!in) return table;
  for (std::uint64_t kernels = in->number(); kernels != 0; --kernels) {
    attributes_by_target& by_target = table[std::string(in->text())];
    for (std::uint64_t targets = in->number(); targets != 0; --targets) {
      kernel_attributes& attributes = by_target[static_cast<device_target>(in->number())];
      for (auto* extents : {&attributes.work_group_size, &attributes.work_group_size_hint}) {
        extents->resize(in->number());
        for (std::uint64_t& extent : *extents) extent = in->number();
      }
      attributes.sub_group_size = in->number();
      attributes.aspects = in->number();
      attributes.vector_type_hint = in->text();
    }
  }
  return table;
}

}  // namespace sycl::detail
