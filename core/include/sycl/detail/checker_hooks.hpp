#pragma once

#include <cstddef>

// What the headers tell the checker in a program built with -fsanitize=sycl. Otherwise they say nothing.

#if defined(__SLUICE_CHECKER__)

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
/// Of an nd_range, or a work-group of a hierarchical kernel, by linear ids.
void __sluice_check_begin_work_item(std::size_t group, std::size_t item) noexcept;
/// Where work-items run in the order of their linear ids: one has ended.
void __sluice_check_next_work_item() noexcept;
/// In a hierarchical kernel: an implicit barrier, after which so many work-items run.
void __sluice_check_begin_phase(std::size_t items) noexcept;
/// A subscript beyond its range has given this element. Only an access to it is a fault.
void __sluice_check_stray_subscript(const volatile void* element, std::size_t bytes, std::size_t index,
                                    std::size_t range) noexcept;
/// Host memory of the runtime's, which the kernel may read.
void __sluice_check_lend(const void* memory, std::size_t bytes) noexcept;
}
// NOLINTEND(bugprone-reserved-identifier)

#define SLUICE_CHECK(hook) __sluice_check_##hook
#else
#define SLUICE_CHECK(hook) static_cast<void>(0)
#endif
