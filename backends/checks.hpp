#pragma once

#include <string_view>

#include "backends/backend.hpp"

/// Refusals that drivers leave out, or give without the facts.
namespace sluice::backend {

/// Throws Fault::bad_work_group unless `local` divides the grid and fits the kernel and the device.
void check_work_group(const Grid& grid, const std::array<std::size_t, 3>& local, std::string_view kernel,
                      std::size_t kernel_limit, const Device& device);

/// Throws Fault::out_of_memory if the device has less local memory than this.
void check_local_memory(std::size_t bytes, std::string_view kernel, const Device& device);

/// Throws Fault::bad_argument unless the two are equal.
void check_argument_count(std::size_t given, std::size_t expected, std::string_view kernel);

/// Throws Fault::out_of_memory if no allocation on the device can be this large.
void check_allocation_size(std::size_t bytes, const Device& device);

/// Throws Fault::unsupported unless the device takes programs in this language.
void check_language(Language language, const Device& device);

}  // namespace sluice::backend
