#pragma once

#include <span>
#include <string>

#include <sycl/detail/stream_log.hpp>

namespace sluice {

/// Formats a kernel's records. What one work-item wrote between two flushes stays together.
std::string stream_text(std::span<const sycl::detail::stream_record> records);

}  // namespace sluice
