#pragma once

#include <exception>
#include <span>
#include <string>
#include <string_view>

#include <sycl/exception.hpp>

#include "graph/wait.hpp"

/// What goes wrong in the graph, in SYCL's terms.
namespace sycl::detail {

std::string message_of(const std::exception_ptr& error);

/// Says that `consequence` came of `failure`, with the failure's own error code.
exception stopped_by(const sluice::graph::Failure& failure, std::string_view consequence);

/// graph::wait, with a blocked wait as a sycl::exception.
void wait_or_throw(std::span<const sluice::graph::NodeRef> commands,
                   const sluice::graph::WaitRequest& request);

}  // namespace sycl::detail
