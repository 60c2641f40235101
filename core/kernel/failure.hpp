#pragma once

#include <string_view>

namespace sluice {

/// Prints what a work-item has met, and throws it as errc::kernel.
[[noreturn]] void fail_kernel(std::string_view message);

}  // namespace sluice
