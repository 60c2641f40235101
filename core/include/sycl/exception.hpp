#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

#include <sycl/detail/handle.hpp>

namespace sycl {

class context;

enum class errc : int {
  success = 0,
  runtime,
  kernel,
  accessor,
  nd_range,
  event,
  kernel_argument,
  build,
  invalid,
  memory_allocation,
  platform,
  profiling,
  feature_not_supported,
  kernel_not_supported,
  backend_mismatch
};

const std::error_category& sycl_category() noexcept;
std::error_code make_error_code(errc e) noexcept;

}  // namespace sycl

template <>
struct std::is_error_code_enum<sycl::errc> : std::true_type {};

namespace sycl {

namespace detail {
class context_impl;

/// Keeps the making of an exception out of inline code.
[[noreturn]] void throw_error(errc code, const char* message);
}  // namespace detail

class exception : public virtual std::exception {
 public:
  exception(std::error_code ec, const std::string& what_arg);
  exception(std::error_code ec, const char* what_arg);
  exception(std::error_code ec);
  exception(int ev, const std::error_category& ecat, const std::string& what_arg);
  exception(int ev, const std::error_category& ecat, const char* what_arg);
  exception(int ev, const std::error_category& ecat);

  exception(context ctx, std::error_code ec, const std::string& what_arg);
  exception(context ctx, std::error_code ec, const char* what_arg);
  exception(context ctx, std::error_code ec);
  exception(context ctx, int ev, const std::error_category& ecat, const std::string& what_arg);
  exception(context ctx, int ev, const std::error_category& ecat, const char* what_arg);
  exception(context ctx, int ev, const std::error_category& ecat);

  // Never moved from, so that what() always has its text.
  exception(const exception&) noexcept = default;
  exception& operator=(const exception&) noexcept = default;
  ~exception() override;

  const std::error_code& code() const noexcept { return code_; }
  const std::error_category& category() const noexcept { return code_.category(); }
  const char* what() const noexcept override;

  bool has_context() const noexcept { return context_ != nullptr; }
  context get_context() const;

 private:
  std::error_code code_;
  std::shared_ptr<const std::string> message_;
  std::shared_ptr<detail::context_impl> context_;
};

class exception_list {
 public:
  using value_type = std::exception_ptr;
  using reference = value_type&;
  using const_reference = const value_type&;
  using size_type = std::size_t;
  using iterator = std::vector<std::exception_ptr>::const_iterator;
  using const_iterator = iterator;

  exception_list() = default;

  size_type size() const { return errors_.size(); }
  iterator begin() const { return errors_.begin(); }
  iterator end() const { return errors_.end(); }

 private:
  friend detail::impl_access;
  explicit exception_list(std::vector<std::exception_ptr> errors) : errors_(std::move(errors)) {}

  std::vector<std::exception_ptr> errors_;
};

using async_handler = std::function<void(exception_list)>;

}  // namespace sycl
