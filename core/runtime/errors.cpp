#include "core/runtime/errors.hpp"

#include <sycl/context.hpp>

namespace sycl {
namespace {

const char* describe(errc code) {
  switch (code) {
    case errc::success: return "success";
    case errc::runtime: return "runtime error";
    case errc::kernel: return "kernel could not be enqueued";
    case errc::accessor: return "accessor error";
    case errc::nd_range: return "invalid nd_range";
    case errc::event: return "event error";
    case errc::kernel_argument: return "invalid kernel argument";
    case errc::build: return "build failed";
    case errc::invalid: return "invalid use of the SYCL API";
    case errc::memory_allocation: return "memory allocation failed";
    case errc::platform: return "platform error";
    case errc::profiling: return "profiling error";
    case errc::feature_not_supported: return "feature not supported";
    case errc::kernel_not_supported: return "kernel not supported by the device";
    case errc::backend_mismatch: return "backend mismatch";
  }
  return "unknown SYCL error";
}

class Category final : public std::error_category {
 public:
  const char* name() const noexcept override { return "sycl"; }
  std::string message(int code) const override { return describe(static_cast<errc>(code)); }
};

errc code_of(sluice::backend::Fault fault) {
  using enum sluice::backend::Fault;
  switch (fault) {
    case out_of_memory: return errc::memory_allocation;
    case build: return errc::build;
    case bad_argument: return errc::kernel_argument;
    case bad_work_group: return errc::nd_range;
    case unsupported: return errc::feature_not_supported;
    case device_lost:
    case other: break;
  }
  return errc::runtime;
}

}  // namespace

const std::error_category& sycl_category() noexcept {
  static const auto* const category = new Category;  // NOLINT(bugprone-unhandled-exception-at-new)
  return *category;
}

std::error_code make_error_code(errc e) noexcept { return {static_cast<int>(e), sycl_category()}; }

exception::exception(std::error_code ec, const std::string& what_arg)
    : code_(ec), message_(std::make_shared<const std::string>(what_arg)) {}
exception::exception(std::error_code ec, const char* what_arg)
    : exception(ec, what_arg ? std::string(what_arg) : ec.message()) {}
exception::exception(std::error_code ec) : exception(ec, ec.message()) {}
exception::exception(int ev, const std::error_category& ecat, const std::string& what_arg)
    : exception({ev, ecat}, what_arg) {}
exception::exception(int ev, const std::error_category& ecat, const char* what_arg)
    : exception({ev, ecat}, what_arg) {}
exception::exception(int ev, const std::error_category& ecat) : exception(std::error_code(ev, ecat)) {}

exception::exception(context ctx, std::error_code ec, const std::string& what_arg) : exception(ec, what_arg) {
  context_ = detail::impl_access::impl(ctx);
}
exception::exception(context ctx, std::error_code ec, const char* what_arg)
    : exception(std::move(ctx), ec, what_arg ? std::string(what_arg) : ec.message()) {}
exception::exception(context ctx, std::error_code ec) : exception(std::move(ctx), ec, ec.message()) {}
exception::exception(context ctx, int ev, const std::error_category& ecat, const std::string& what_arg)
    : exception(std::move(ctx), {ev, ecat}, what_arg) {}
exception::exception(context ctx, int ev, const std::error_category& ecat, const char* what_arg)
    : exception(std::move(ctx), {ev, ecat}, what_arg) {}
exception::exception(context ctx, int ev, const std::error_category& ecat)
    : exception(std::move(ctx), std::error_code(ev, ecat)) {}

exception::~exception() = default;

const char* exception::what() const noexcept { return message_->c_str(); }

context exception::get_context() const {
  if (!context_) detail::throw_error(errc::invalid, "exception::get_context: this exception has no context");
  return detail::impl_access::make<context>(context_);
}

namespace detail {

void throw_error(errc code, const char* message) { throw exception(code, message); }

exception to_exception(const sluice::backend::Error& error, std::shared_ptr<context_impl> context) {
  if (!context) return {code_of(error.fault()), error.what()};
  return {impl_access::make<sycl::context>(std::move(context)), code_of(error.fault()), error.what()};
}

std::exception_ptr translate(const std::exception_ptr& error, std::shared_ptr<context_impl> context) {
  try {
    std::rethrow_exception(error);
  } catch (const sluice::backend::Error& native) {
    return std::make_exception_ptr(to_exception(native, std::move(context)));
  } catch (...) {
    return error;
  }
}

}  // namespace detail
}  // namespace sycl
