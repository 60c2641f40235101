#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sluice::backend::cuda {

struct KernelSymbol {
  std::string symbol;
  /// As the source spells it, without parameters: "physics::step<float>". The symbol, if that is not mangled.
  std::string name;
};

std::vector<KernelSymbol> kernels_in_ptx(std::string_view ptx);

}  // namespace sluice::backend::cuda
