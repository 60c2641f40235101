#pragma once

#include <fmt/core.h>

#include <exception>
#include <utility>

#include <sycl/exception.hpp>

#include "backends/error.hpp"

namespace sycl::detail {

/// Throws a sycl::exception with a formatted message.
template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(errc code, fmt::format_string<Args...> format,
                                                 Args&&... args) {
  throw exception(code, fmt::format(format, std::forward<Args>(args)...));
}

/// `context` may be null.
exception to_exception(const sluice::backend::Error& error, std::shared_ptr<context_impl> context = nullptr);

/// A backend's error as a sycl::exception; any other error as it is.
std::exception_ptr translate(const std::exception_ptr& error,
                             std::shared_ptr<context_impl> context = nullptr);

/// Calls `function`, and lets a backend's error out as a sycl::exception.
template <class Function>
decltype(auto) translating_errors(Function&& function) {
  try {
    return std::forward<Function>(function)();
  } catch (const sluice::backend::Error& error) {
    throw to_exception(error);
  }
}

}  // namespace sycl::detail
