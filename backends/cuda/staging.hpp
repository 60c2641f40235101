#pragma once

#include "backends/cuda/device.hpp"

/// Transfers of large pageable memory. The driver passes it through page-locked memory with one thread, at a
/// fraction of what the bus carries. Here all of the arena's threads fill or drain one chunk while the bus
/// moves another. Transfers need the context current, and return when they are complete.
namespace sluice::backend::cuda {

/// Whether the host's side of a transfer is pageable, and large enough to gain.
bool worth_staging(const std::byte* host, std::size_t bytes);

/// Up to this size the driver takes an upload without waiting for the stream.
inline constexpr std::size_t small_transfer_bytes = std::size_t{64} << 10;

/// As the driver would do it, but with a wait that sleeps.
void small_download(DriverContext& context, const Device& device, CUstream stream, std::byte* to,
                    const std::byte* from, std::size_t bytes);
void staged_upload(DriverContext& context, const Device& device, CUstream stream, std::byte* to,
                   const std::byte* from, std::size_t bytes);
void staged_download(DriverContext& context, const Device& device, CUstream stream, std::byte* to,
                     const std::byte* from, std::size_t bytes);

}  // namespace sluice::backend::cuda
