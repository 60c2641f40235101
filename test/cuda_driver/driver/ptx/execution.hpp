#pragma once

#include <functional>

#include "program.hpp"

namespace cuda_test_driver::ptx {

/// Memory that a kernel may touch, and where its bytes are.
struct Region {
  Word address = 0;
  std::size_t bytes = 0;
  std::byte* storage = nullptr;
};

struct Launch {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  std::size_t dynamic_shared_bytes;
  std::vector<std::byte> parameters;
  /// An empty one if the kernel may not touch the address.
  std::function<Region(Word address)> find_region;
};

struct Fault {
  enum class Kind { address, trap, other };
  Kind kind;
  std::string what;
};

/// Blocks run one after another, and their threads take turns. Throws a Fault.
void run(Module& module, const Kernel& kernel, Launch& launch);

}  // namespace cuda_test_driver::ptx
