#pragma once

#include <string>
#include <string_view>

#include "core/trace/history.hpp"

namespace sluice::trace {

/// The picture in Graphviz's language.
std::string to_dot(const Picture& picture, std::string_view title);

}  // namespace sluice::trace
