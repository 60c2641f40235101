#include "core/runtime/failure.hpp"

#include "core/runtime/errors.hpp"

namespace sycl::detail {

namespace graph = sluice::graph;

std::string message_of(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    return known.what();
  } catch (...) {
    return "an exception that is no std::exception";
  }
}

exception stopped_by(const graph::Failure& failure, std::string_view consequence) {
  std::error_code code = errc::runtime;
  try {
    std::rethrow_exception(translate(failure.error()));
  } catch (const exception& cause) {
    code = cause.code();
  } catch (...) {  // NOLINT(bugprone-empty-catch): any other error has no code of its own.
  }
  return {code, fmt::format("{}, because {} failed: {}", consequence, failure.culprit(),
                            message_of(failure.error()))};
}

void wait_or_throw(std::span<const graph::NodeRef> commands, const graph::WaitRequest& request) {
  try {
    graph::wait(commands, request);
  } catch (const graph::BlockedWait& blocked) {
    fail(errc::runtime, "SYCL_THROW_ON_BLOCK: {}", blocked.what());
  }
}

}  // namespace sycl::detail
