#include "backends/cuda/ptx.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace sluice::backend::cuda {
namespace {

std::string source_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z") || symbol.starts_with("_ZT")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  std::string_view name = text ? text.get() : "";
  if (!name.ends_with(')')) return symbol;
  for (int depth = 0; !name.empty();) {
    depth += (name.back() == ')') - (name.back() == '(');
    name.remove_suffix(1);
    if (depth == 0) break;
  }
  if (constexpr std::string_view result = "void "; name.starts_with(result))
    name.remove_prefix(result.size());
  return std::string(name);
}

}  // namespace

std::vector<KernelSymbol> kernels_in_ptx(std::string_view ptx) {
  constexpr std::string_view directive = ".entry";
  constexpr std::string_view spaces = " \t\r\n";
  std::vector<KernelSymbol> kernels;
  for (std::size_t at = ptx.find(directive); at != ptx.npos; at = ptx.find(directive, at + 1)) {
    const std::size_t line = ptx.rfind('\n', at) + 1;
    const std::size_t begin = ptx.find_first_not_of(spaces, at + directive.size());
    const bool is_comment = ptx.substr(line, at - line).find("//") != ptx.npos;
    if (is_comment || begin == ptx.npos || begin == at + directive.size()) continue;
    const std::string symbol(ptx.substr(begin, ptx.find_first_of(" \t\r\n({", begin) - begin));
    kernels.push_back({symbol, source_name(symbol)});
  }
  return kernels;
}

}  // namespace sluice::backend::cuda
