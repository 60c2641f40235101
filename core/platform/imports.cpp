// The dynamic string table of a loaded object names the libraries and the functions that it imports.

#include "core/platform/imports.hpp"

#include <link.h>

#include <algorithm>
#include <string_view>
#include <utility>

namespace sycl::detail {
namespace {

std::string_view dynamic_strings_of(const dl_phdr_info& object) {
  ElfW(Addr) table = 0;
  std::size_t bytes = 0;
  // NOLINTBEGIN(performance-no-int-to-ptr)
  for (int i = 0; i < object.dlpi_phnum; ++i) {
    if (object.dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
    const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(object.dlpi_addr + object.dlpi_phdr[i].p_vaddr);
    for (; entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == DT_STRTAB) table = entry->d_un.d_ptr;
      if (entry->d_tag == DT_STRSZ) bytes = entry->d_un.d_val;
    }
  }
  // The loader relocates the entry only where it can write to it.
  return {reinterpret_cast<const char*>(table < object.dlpi_addr ? table + object.dlpi_addr : table), bytes};
  // NOLINTEND(performance-no-int-to-ptr)
}

/// The starts of the names of a backend's own libraries.
constexpr std::pair<sluice::backend::Kind, std::string_view> native_libraries[] = {
    {sluice::backend::Kind::opencl, "libOpenCL.so"},
    {sluice::backend::Kind::level_zero, "libze_loader.so"},
    {sluice::backend::Kind::cuda, "libcuda"},
    {sluice::backend::Kind::cuda, "libcublas"}};

}  // namespace

bool program_has_other_use_for(sluice::backend::Kind kind) {
  const auto has_use = [](dl_phdr_info* object, std::size_t, void* asked) -> int {
    const std::string_view strings = dynamic_strings_of(*object);
    const auto names = [&](std::string_view name) { return strings.find(name) != std::string_view::npos; };
    // The runtime and its plugins have the same names, as their own. No other object has the private version.
    if (!names("libsluice.so") || names("SLUICE_PRIVATE_")) return 0;
    return names("make_source_bundle") || std::ranges::any_of(native_libraries, [&](const auto& library) {
             return library.first == *static_cast<sluice::backend::Kind*>(asked) && names(library.second);
           });
  };
  return dl_iterate_phdr(has_use, &kind) != 0;
}

}  // namespace sycl::detail
