#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace test_driver {

struct Parameter {
  enum class Kind { value, pointer, local, read_image, written_image, sampler };
  Kind kind = Kind::value;
  /// What zeKernelSetArgumentValue must be given; any size for local memory.
  std::size_t bytes = 0;
  int image_dimensions = 0;
};

struct Signature {
  std::string name;
  std::vector<Parameter> parameters;
  /// All zero unless the kernel demands one size.
  std::array<std::uint32_t, 3> group_size{};
};

/// The kernels of a module. Throws std::runtime_error, saying why, if it is not SPIR-V.
std::vector<Signature> read_signatures(std::span<const std::uint32_t> module);

}  // namespace test_driver
