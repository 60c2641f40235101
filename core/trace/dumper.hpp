#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>

#include "core/trace/history.hpp"

namespace sluice::trace {

/// The moments at which dumps are wanted, as they stand in the files' names.
using DumpMoments = std::set<std::string_view>;

/// Reads a value of SYCL_PRINT_EXECUTION_GRAPH. Unknown words get a warning.
DumpMoments parse_dump_moments(const std::string& list);

/// How many finished commands a dump shows, and how many unfinished ones.
std::size_t dump_bound();

/// Writes to `path`, or if that is empty to the next numbered file. Returns where, or nothing after a
/// failure.
std::filesystem::path write_dump(const Picture& picture, std::string_view moment,
                                 std::filesystem::path path = {});

/// Keeps the graph's history, and dumps it at the chosen moments and when a blocked wait or a race is
/// reported.
class Dumper final : public History {
 public:
  explicit Dumper(DumpMoments moments) : History(dump_bound()), moments_(std::move(moments)) {}

  void before_submission(graph::SubmissionKind submission) override;
  void after_submission(graph::SubmissionKind submission) override;
  void wait_blocked(std::span<const graph::CommandId> chain) override;
  void race_found(graph::CommandId earlier, graph::CommandId later) override;
  void at_exit();

 private:
  void dump_if_wanted(std::string_view moment);

  const DumpMoments moments_;
};

}  // namespace sluice::trace
