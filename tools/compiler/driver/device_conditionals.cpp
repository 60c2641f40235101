#include "tools/compiler/driver/device_conditionals.hpp"

#include <llvm/ADT/StringExtras.h>

#include <vector>

namespace sluice::compiler {

bool knows_only_ptx_and_spirv(std::string_view text) {
  if (!llvm::StringRef(text).contains("__SYCL_DEVICE_ONLY__")) return false;
  // The conditions of each open `#if`, and of all that have ended without an `#else`.
  std::vector<std::string> open;
  std::string without_else;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    line = line.ltrim();
    if (!line.consume_front("#")) continue;
    line = line.ltrim();
    if (line.starts_with("if")) open.emplace_back();
    if (open.empty()) continue;
    if (line.starts_with("if") || line.starts_with("elif")) open.back() += line;
    if (line.starts_with("else")) open.back().clear();
    if (line.starts_with("endif")) {
      if (!llvm::StringRef(open.back()).contains("__SLUICE_TBB__")) without_else += open.back();
      open.pop_back();
    }
  }
  const llvm::StringRef conditions = without_else;
  return conditions.contains("__NVPTX__") && conditions.contains("__SPIR");
}

std::set<std::string> missing_returns(std::string_view diagnostics) {
  std::set<std::string> places;
  for (const llvm::StringRef line : llvm::split(diagnostics, '\n')) {
    const auto [place, message] = line.split(": ");
    // Without the column, which preprocessing may change.
    if (message.contains("does not return a value")) places.insert(place.rsplit(':').first.str());
  }
  return places;
}

}  // namespace sluice::compiler
