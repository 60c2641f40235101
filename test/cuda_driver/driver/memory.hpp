#pragma once

#include <vector>

#include "machine.hpp"

namespace cuda_test_driver {

/// Memory that is mapped twice: where the application has it, which the host may be unable to touch, and
/// where the driver works on it.
struct Allocation {
  enum class Kind { device, managed, page_locked };

  Allocation(Kind kind, std::size_t bytes, std::shared_ptr<Context> context);
  Allocation(const Allocation&) = delete;
  ~Allocation();

  bool is_reached_by(const Context& other) const {
    return kind != Kind::device || context.get() == &other || other.enabled_peers.contains(context.get());
  }

  Kind kind;
  std::size_t bytes;
  std::shared_ptr<Context> context;
  std::byte* storage;
  CUdeviceptr address;
};

/// Null unless a live allocation holds the address.
std::shared_ptr<Allocation> find_allocation(CUdeviceptr address);

/// While one lives, the host crashes on managed memory, if the GPU has no concurrent access. Needs the lock.
class RunningKernel {
 public:
  explicit RunningKernel(const Gpu& gpu);
  RunningKernel(const RunningKernel&) = delete;
  ~RunningKernel();

 private:
  bool excludes_host_;
};

struct Array : Object {
  CUDA_ARRAY3D_DESCRIPTOR description{};
  std::size_t row_bytes = 0;
  std::vector<std::byte> texels;
};

}  // namespace cuda_test_driver
