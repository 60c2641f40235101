#pragma once

#include <memory>
#include <span>
#include <variant>

#include "memory.hpp"

/// The OpenCL CPU implementation that runs the kernels, loaded at the first build. Device memory is this
/// process's own, so the implementation must take any pointer. Failures are std::runtime_errors.
namespace test_driver::opencl {

struct LocalMemory {
  std::size_t bytes;
};
using Argument = std::variant<std::monostate, std::vector<std::byte>, void*, LocalMemory,
                              std::shared_ptr<Image>, std::shared_ptr<Sampler>>;

struct Launch {
  std::string kernel;
  std::vector<Argument> arguments;
  /// The images among the arguments whose content the kernel may change.
  std::vector<const Image*> written;
  std::array<std::size_t, 3> offset{};
  std::array<std::size_t, 3> global{};
  std::array<std::size_t, 3> local{};
};

class Program {
 public:
  virtual ~Program() = default;
  /// Returns when the kernel has run. Safe from many threads.
  virtual void run(const Launch& launch) const = 0;
};

/// A failure's message is the compiler's log.
std::shared_ptr<Program> build(std::span<const std::uint32_t> spirv);

bool has_format(const ze_image_format_t& format, std::size_t channels, std::size_t channel_bytes);

}  // namespace test_driver::opencl
