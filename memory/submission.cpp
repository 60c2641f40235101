#include "memory/submission.hpp"

#include <algorithm>

#include "memory/memory_work.hpp"

namespace sluice::memory {

// An alloca must not wait for room behind a hold that its user does not wait for: the holder may be waiting
// for that user. It then waits for the user's own holds, and looks again when it runs.
[[gnu::noinline]] void Submission::order_after_room(const Room& room) {
  const graph::EdgeReason reason{
      graph::EdgeReason::Cause::memory, graph::AccessMode::discard, room.memory, {}};
  const std::vector<graph::NodeRef> own = room.user->holds_ahead();
  const auto is_own = [&](const graph::NodeRef& hold) {
    return own.size() == graph::Command::most_holds_known ||
           std::ranges::find(own, hold.get(), &graph::NodeRef::get) != own.end();
  };
  for (const graph::NodeRef& earlier : room.earlier) {
    if (std::ranges::all_of(earlier->holds_ahead(), is_own)) {
      room.alloca_command->depend_on(*earlier, reason, graph::OnFailure::run);
      continue;
    }
    static_cast<AllocateWork*>(room.alloca_command->work())->prefer_to_follow(earlier);
    room.alloca_command->run_on_pool();
    for (const graph::NodeRef& hold : own)
      room.alloca_command->depend_on(*hold, reason, graph::OnFailure::run);
  }
}

// Whoever waits for a buffer's readers waits for the newest too, and so needs no marker after one before it.
[[gnu::noinline]] void Submission::keep_interest_unless_followed(const ReplacedReader& replaced) {
  constexpr std::size_t most_edges_searched = 16;
  const graph::Predecessors& edges = replaced.by->edges();
  const auto is_reader = [&](const graph::Predecessor& edge) {
    return edge.command.get() == replaced.reader.get();
  };
  if (edges.size() > most_edges_searched || std::ranges::none_of(edges, is_reader))
    replaced.reader->expect_question();
}

}  // namespace sluice::memory
