#include "graph/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

namespace sluice::graph {
namespace {

constexpr std::size_t no_parent = SIZE_MAX;

struct Visit {
  CommandRef command;
  /// The index of the dependent through which it was found.
  std::size_t parent;
};

/// Visits the unfinished ancestors of `leaves`, breadth first, until `stop` accepts the one at an index.
template <class Stop>
std::vector<Visit> walk_back(std::span<const NodeRef> leaves, Stop&& stop) {
  std::vector<Visit> visits;
  std::unordered_set<const Command*> seen;
  const auto visit = [&](Command& command, std::size_t parent) {
    if (!command.ended() && seen.insert(&command).second) visits.push_back({CommandRef(command), parent});
  };
  for (const NodeRef& leaf : leaves) visit(*leaf, no_parent);
  for (std::size_t index = 0; index < visits.size() && !stop(visits[index], index); ++index) {
    for (const Predecessor& edge : visits[index].command->predecessors()) visit(*edge.command, index);
  }
  return visits;
}

std::string place_of(SourceLocation where) {
  return where.file ? fmt::format("{}:{}", where.file, where.line) : "an unknown place";
}

}  // namespace

std::string label_of(const Description& description) {
  std::string label(name_of(description.facts.kind));
  if (description.facts.kind == CommandKind::empty && description.facts.access) label = "host accessor";
  if (!description.name.empty()) label += fmt::format(" \"{}\"", description.name);
  if (!description.subject.empty()) label += fmt::format(" of {}", description.subject);
  if (description.facts.where.file) label += fmt::format(" ({})", place_of(description.facts.where));
  return label;
}

std::string Blockage::report() const {
  constexpr std::size_t shown_at_each_end = 8;
  const Description accessor = chain.front()->describe();
  std::string text =
      fmt::format("this wait is blocked by a live host accessor to {}, made at {}:", accessor.subject,
                  place_of(accessor.facts.where));
  for (std::size_t i = 0; i < chain.size(); ++i) {
    if (i == shown_at_each_end && chain.size() > 2 * shown_at_each_end + 1) {
      text += fmt::format("\n  -> {} more commands", chain.size() - 2 * shown_at_each_end);
      i = chain.size() - shown_at_each_end;
    }
    text += fmt::format("\n  {} {}", i == 0 ? "  " : "->", label_of(*chain[i]));
  }
  return text + "\nThe work runs once that accessor, with all its copies, is destroyed.";
}

std::optional<Blockage> find_blockage(std::span<const NodeRef> awaited, std::optional<unsigned> holder) {
  std::size_t found = no_parent;
  const std::vector<Visit> visits = walk_back(awaited, [&](const Visit& visit, std::size_t index) {
    // A host accessor that waits for its own grant is not in its own way.
    const unsigned thread = visit.parent == no_parent ? 0 : visit.command->holder();
    if (thread != 0 && thread == holder.value_or(thread)) found = index;
    return found != no_parent;
  });
  if (found == no_parent) return std::nullopt;
  Blockage blockage;
  for (; found != no_parent; found = visits[found].parent) blockage.chain.push_back(visits[found].command);
  return blockage;
}

Activity survey(std::span<const NodeRef> leaves) {
  Activity activity;
  for (const Visit& visit : walk_back(leaves, [](const Visit&, std::size_t) { return false; })) {
    Command& command = *visit.command;
    if (command.poll()) continue;
    ++activity.unfinished;
    if (&command == Command::current()) continue;
    const auto ended = [](const Predecessor& edge) { return edge.command->ended(); };
    if (command.route() == Route::held || !std::ranges::all_of(command.predecessors(), ended)) continue;
    (command.route() == Route::pool ? activity.host_tasks : activity.computing) = true;
  }
  return activity;
}

bool depends_on_calling_thread(std::span<const NodeRef> leaves) {
  bool found = false;
  walk_back(leaves, [&](const Visit& visit, std::size_t) {
    found = visit.command.get() == Command::current();
    return found;
  });
  return found;
}

void replay_unfinished(std::span<const NodeRef> leaves, Observer& observer) {
  std::vector<Visit> visits = walk_back(leaves, [](const Visit&, std::size_t) { return false; });
  std::erase_if(visits, [](const Visit& visit) { return visit.command->id() == CommandId{}; });
  std::ranges::sort(visits, {}, [](const Visit& visit) { return visit.command->id(); });
  for (const Visit& visit : visits) {
    Description description = visit.command->describe();
    description.facts.name = description.name;
    if (!description.memory_name.empty()) {
      observer.memory_named(description.facts.memory, description.memory_name);
    }
    observer.command_created(visit.command->id(), description.facts);
  }
  for (const Visit& visit : visits) {
    Command& command = *visit.command;
    for (const Predecessor& edge : command.predecessors()) {
      if (edge.command->ended()) continue;
      observer.edge_created(edge.command->id(), command.id(), {edge.cause, edge.mode, edge.memory, {}});
    }
    if (command.phase() >= Phase::running) observer.command_began(command.id());
  }
}

}  // namespace sluice::graph
