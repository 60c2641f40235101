#pragma once

#include <memory>

#include <sycl/detail/device_code.hpp>

#include "backends/backend.hpp"

namespace sluice {

/// Builds the image. With SYCL_CACHE_PERSISTENT, the driver's binary is kept on disk and used the next time.
/// The entries used longest ago go when the cache outgrows SLUICE_CACHE_SIZE.
/// Any number of processes may share the cache, and nothing that is wrong with it fails a build.
std::unique_ptr<backend::Program> build_image(backend::Context& context, backend::Device& device,
                                              const sycl::detail::code_image& image);

}  // namespace sluice
