#include "core/kernel/name.hpp"

#include <string_view>

namespace sluice {

std::string kernel_display_name(const sycl::detail::kernel_type& kernel) {
  // g++ writes "... [with Name = T]" and clang "... [Name = T]".
  constexpr std::string_view lead_in = "Name = ";
  std::string_view text = kernel.raw_name();
  const std::size_t start = text.find(lead_in);
  if (start != std::string_view::npos && text.ends_with(']')) {
    text.remove_prefix(start + lead_in.size());
    text.remove_suffix(1);
  }
  // g++ spells out the command group round a kernel, which tells a reader nothing.
  constexpr std::string_view command_group = "<lambda(sycl::handler&)>::";
  std::string name(text);
  if (const std::size_t at = name.find(command_group); at != std::string::npos) {
    name.erase(at, command_group.size());
  }
  return name;
}

}  // namespace sluice
