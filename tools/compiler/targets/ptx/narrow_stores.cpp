#include "tools/compiler/targets/ptx/narrow_stores.hpp"

#include <fmt/ranges.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <algorithm>
#include <vector>

namespace sluice::compiler {
namespace {

/// Zero unless it is one of the back end's registers.
unsigned register_bits(llvm::StringRef operand) {
  return llvm::StringSwitch<unsigned>(operand.rtrim("0123456789"))
      .Case("%rs", 16)
      .Case("%r", 32)
      .Case("%rd", 64)
      .Default(0);
}

/// A store is a line like `st.global.v2.b8 [%rd1+2], {%rs1, %rs2};`.
std::string with_truncations(llvm::StringRef line) {
  if (!line.starts_with("\tst.") || !line.ends_with(";") || line.count(';') != 1) return line.str();
  const auto [store, values] = line.split("], ");
  llvm::StringRef type = llvm::getToken(store).first.rsplit('.').second;
  unsigned bits = 0;
  if (!type.consume_front("b") || type.getAsInteger(10, bits)) return line.str();

  llvm::SmallVector<llvm::StringRef> operands;
  llvm::SplitString(values, operands, "{}, ;");
  std::string truncations;
  std::vector<std::string> stored;
  for (const llvm::StringRef operand : operands) {
    if (register_bits(operand) <= bits) {
      stored.push_back(operand.str());
      continue;
    }
    stored.push_back(fmt::format("low{}", stored.size()));
    truncations += fmt::format(".reg .b{0} {1}; cvt.u{2}.u{3} {1}, {4}; ", std::max(bits, 16U), stored.back(),
                               bits, register_bits(operand), operand.str());
  }
  if (truncations.empty()) return line.str();
  const std::string list = fmt::to_string(fmt::join(stored, ", "));
  return fmt::format("\t{{ {}{}], {}; }}", truncations, store.ltrim().str(),
                     stored.size() == 1 ? list : "{" + list + "}");
}

}  // namespace

std::string truncate_before_narrow_stores(std::string_view ptx) {
  std::vector<std::string> lines;
  for (const llvm::StringRef line : llvm::split(ptx, '\n')) lines.push_back(with_truncations(line));
  return llvm::join(lines, "\n");
}

}  // namespace sluice::compiler
