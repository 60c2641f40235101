#include "backends/checks.hpp"
#include "backends/cuda/grid.hpp"
#include "backends/cuda/program.hpp"
#include "backends/cuda/stream.hpp"

namespace sluice::backend::cuda {
namespace {

/// Enough for the widest load from shared memory.
constexpr std::size_t local_alignment = 16;

struct Shape {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
};

Shape shape_of(const Grid& grid, const KernelInfo& kernel, const CudaDevice& device) {
  if (grid.offset != Extents{}) {
    throw Error(Fault::unsupported,
                fmt::format("kernel {}: CUDA launches have no global offset", kernel.name));
  }
  Extents block = grid.local;
  if (block[0] == 0) {
    block = choose_block(grid.global, kernel.max_work_group_size, device.info().max_work_item_sizes,
                         device.max_grid());
  } else {
    check_work_group(grid, block, kernel.name, kernel.max_work_group_size, device);
  }
  Shape shape{{1, 1, 1}, {1, 1, 1}};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const std::size_t blocks = grid.global[axis] / block[axis];
    if (blocks > device.max_grid()[axis]) {
      throw Error(
          Fault::bad_work_group,
          fmt::format("kernel {} needs {} work-groups of {} along dimension {}; {} launches {} at most",
                      kernel.name, blocks, block[axis], grid.dimensions - 1 - axis, device.info().name,
                      device.max_grid()[axis]));
    }
    shape.grid[axis] = static_cast<unsigned>(blocks);
    shape.block[axis] = static_cast<unsigned>(block[axis]);
  }
  return shape;
}

}  // namespace

void CudaStream::do_launch(const Launch& launch) {
  const CudaKernel::Function& function = static_cast<const CudaKernel*>(launch.kernel)->on(device());
  const KernelInfo& kernel = function.info;
  const auto [grid, block] = shape_of(launch.grid, kernel, own(device()));
  const std::size_t count = launch.arguments.size();
  // The driver reads as many parameters as the kernel has, each at its full size, whatever it was given.
  if (kernel.argument_count) check_argument_count(count, *kernel.argument_count, kernel.name);

  scalars_.resize(count);
  parameters_.resize(count);
  std::size_t local_bytes = 0;
  for (std::size_t index = 0; index < count; ++index) {
    Scalar& scalar = scalars_[index];
    const auto pass_pointer = [&](void* pointer) {
      return std::as_bytes(std::span(&(scalar.pointer = pointer), 1));
    };
    const std::span<const std::byte> parameter = std::visit(
        Overloaded{
            [](ValueArgument value) { return value.bytes; },
            [&](PointerArgument usm) { return pass_pointer(usm.pointer); },
            [&](MemoryArgument buffer) {
              return pass_pointer(buffer.memory ? buffer.memory->address() + buffer.range.begin : nullptr);
            },
            [&](LocalArgument local) {
              check_local_memory(local.bytes, kernel.name, device());
              scalar.local_offset = (local_bytes + local_alignment - 1) / local_alignment * local_alignment;
              local_bytes = scalar.local_offset + local.bytes;
              check_local_memory(kernel.static_local_memory_bytes + local_bytes, kernel.name, device());
              return std::as_bytes(std::span(&scalar.local_offset, 1));
            },
            [](Sampler) -> std::span<const std::byte> {
              throw Error(Fault::unsupported, "CUDA kernels cannot take samplers as arguments");
            }},
        launch.arguments[index]);
    if (kernel.argument_count && parameter.size() != function.parameter_bytes[index]) {
      throw Error(Fault::bad_argument,
                  fmt::format("argument {} of kernel {} has {} bytes, but its parameter has {}", index,
                              kernel.name, parameter.size(), function.parameter_bytes[index]));
    }
    parameters_[index] = const_cast<std::byte*>(parameter.data());
  }

  const Current current(driver_context_.handle());
  check(driver.cuLaunchKernel(function.handle, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                              local_bytes, stream_.get(), parameters_.data(), nullptr),
        "cuLaunchKernel of {} on {}", kernel.name, device().info().name);
}

}  // namespace sluice::backend::cuda
