#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/trace/history.hpp"

namespace sluice::trace {

/// A quoted label that shows each line as it is, but for control characters and the end of a long one.
std::string dot_label(const std::vector<std::string>& lines);

/// The picture in Graphviz's language.
std::string to_dot(const Picture& picture, std::string_view title);

}  // namespace sluice::trace
