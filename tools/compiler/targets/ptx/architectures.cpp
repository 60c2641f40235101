#include "tools/compiler/targets/ptx/architectures.hpp"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "tools/compiler/support/failure.hpp"

namespace sluice::compiler {

Architecture::Architecture(std::string_view name) {
  llvm::StringRef rest = name;
  const bool has_number = rest.consume_front("sm_") && !rest.consumeInteger(10, capability);
  if (!has_number || (!rest.empty() && rest != "a" && rest != "f"))
    throw Failure(fmt::format("'{}' is not an architecture such as sm_80 or sm_90a", name));
  suffix = rest;
}

}  // namespace sluice::compiler
