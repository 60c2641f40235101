#include "core/trace/history.hpp"

#include <utility>

namespace sluice::trace {
namespace {

using namespace graph;
using State = CommandNotes::State;

void mark_blocked(Picture& picture) {
  std::unordered_multimap<CommandId, CommandId> successors;
  std::vector<CommandId> blocking;
  for (const auto& [id, command] : picture.commands) {
    for (const CommandNotes::Edge& edge : command.edges) successors.emplace(edge.from, id);
    if (command.state == State::held) blocking.push_back(id);
  }
  while (!blocking.empty()) {
    auto [successor, last] = successors.equal_range(blocking.back());
    blocking.pop_back();
    for (; successor != last; ++successor) {
      State& state = picture.commands.at(successor->second).state;
      if (state != State::waiting) continue;
      state = State::blocked;
      blocking.push_back(successor->second);
    }
  }
}

/// The runtime learns that a device command is complete only when it needs to, which may be after its
/// successors.
void mark_complete_by_successors(Picture& picture) {
  for (auto command = picture.commands.rbegin(); command != picture.commands.rend(); ++command) {
    if (command->second.state != State::complete) continue;
    for (const CommandNotes::Edge& edge : command->second.edges) {
      const auto earlier = picture.commands.find(edge.from);
      if (earlier != picture.commands.end() && earlier->second.state == State::running) {
        earlier->second.state = State::complete;
      }
    }
  }
}

State state_after(Outcome outcome) {
  if (outcome == Outcome::succeeded) return State::complete;
  return outcome == Outcome::failed ? State::failed : State::skipped;
}

}  // namespace

Picture History::picture() const {
  const std::scoped_lock lock(mutex_);
  Picture picture;
  // The oldest are the ones that hold up the rest.
  for (const auto& entry : unfinished_) {
    if (picture.commands.size() == bound_) break;
    picture.commands.insert(entry);
  }
  picture.unfinished_left_out = unfinished_.size() - picture.commands.size();
  picture.commands.insert(finished_.begin(), finished_.end());
  picture.finished_left_out = forgotten_;
  mark_complete_by_successors(picture);
  mark_blocked(picture);
  add_memories(picture);
  return picture;
}

Picture History::picture_of(std::span<const CommandId> chain) const {
  const std::scoped_lock lock(mutex_);
  Picture picture;
  const std::size_t at_each_end = std::max<std::size_t>(bound_ / 2, 1);
  for (std::size_t index = 0; index < chain.size(); ++index) {
    if (index >= at_each_end && chain.size() - index > at_each_end) {
      ++picture.unfinished_left_out;
    } else if (const auto found = unfinished_.find(chain[index]); found != unfinished_.end()) {
      CommandNotes& command = picture.commands.insert(*found).first->second;
      if (command.state == State::waiting) command.state = State::blocked;
    }
  }
  add_memories(picture);
  for (auto& [id, memory] : picture.memories) memory.allocations.clear();
  return picture;
}

void History::add_memories(Picture& picture) const {
  const auto add = [&](MemoryId id) {
    if (const auto found = memories_.find(id); found != memories_.end()) picture.memories.insert(*found);
  };
  for (const auto& [id, command] : picture.commands) {
    add(command.facts.memory);
    for (const CommandNotes::Edge& edge : command.edges) add(edge.reason.memory);
  }
}

void History::command_created(CommandId id, const CommandFacts& facts) {
  CommandNotes command;
  command.facts = facts;
  command.name = std::exchange(command.facts.name, {});
  // The library that holds the literal may be unloaded before a dump.
  if (const char* file = std::exchange(command.facts.where.file, nullptr)) command.file = file;
  const std::scoped_lock lock(mutex_);
  unfinished_.emplace(id, std::move(command));
}

void History::edge_created(CommandId from, CommandId to, const EdgeReason& reason) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = unfinished_.find(to); found != unfinished_.end()) {
    found->second.edges.push_back({from, reason});
  }
}

void History::command_began(CommandId id) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = unfinished_.find(id); found != unfinished_.end()) {
    found->second.state = found->second.is_host_accessor() ? State::held : State::running;
  }
}

void History::command_ended(CommandId id, Outcome outcome, std::optional<Interval>) {
  const std::scoped_lock lock(mutex_);
  auto node = unfinished_.extract(id);
  if (!node) return;
  node.mapped().state = state_after(outcome);
  finished_.emplace_back(id, std::move(node.mapped()));
  if (finished_.size() > bound_) {
    finished_.pop_front();
    ++forgotten_;
  }
}

void History::race_found(CommandId earlier, CommandId later) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = unfinished_.find(later); found != unfinished_.end())
    found->second.missing_edges.push_back(earlier);
  for (auto& [id, command] : finished_) {
    if (id == later) command.missing_edges.push_back(earlier);
  }
}

void History::memory_named(MemoryId id, std::string_view name) {
  const std::scoped_lock lock(mutex_);
  memories_[id].name = name;
}

void History::allocations_changed(MemoryId id, std::span<const AllocationFacts> allocations) {
  const std::scoped_lock lock(mutex_);
  memories_[id].allocations.assign(allocations.begin(), allocations.end());
}

void History::memory_destroyed(MemoryId id) {
  const std::scoped_lock lock(mutex_);
  destroyed_.push_back(id);
  if (destroyed_.size() > bound_) {
    memories_.erase(destroyed_.front());
    destroyed_.pop_front();
  }
}

}  // namespace sluice::trace
