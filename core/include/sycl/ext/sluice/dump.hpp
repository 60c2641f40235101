#pragma once

#include <string>

namespace sycl::ext::sluice {

/// Writes the command graph for Graphviz: every unfinished command, and with SYCL_PRINT_EXECUTION_GRAPH set
/// the latest finished ones too. Without a path it writes graph_<N>on_demand.dot in SLUICE_DUMP_DIR.
/// Returns the file's path; if that cannot be written, logs a warning and returns an empty string.
std::string dump_graph(const std::string& path = {});

}  // namespace sycl::ext::sluice
