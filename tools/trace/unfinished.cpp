#include "unfinished.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "words.hpp"

namespace sluice::tool {
namespace {

std::string command_text(const Process& process, Index index) {
  const Command& command = process.commands[index];
  return fmt::format("#{} {} ({})", command.id, title_text(process, command), site_text(command.where));
}

std::optional<Index> unfinished_predecessor(const Process& process, Index index) {
  for (const Edge& edge : process.edges_into(index)) {
    if (!process.commands[edge.source].finished()) return edge.source;
  }
  return std::nullopt;
}

/// From a command back to one that waits for no other; the middle of a long chain is only counted.
std::string chain_text(const Process& process, Index awaited) {
  constexpr std::size_t at_each_end = 3;
  std::vector<Index> chain;
  for (std::optional<Index> link = awaited; link && chain.size() < process.commands.size();
       link = unfinished_predecessor(process, *link)) {
    chain.push_back(*link);
  }
  std::string text = command_text(process, awaited);
  for (std::size_t link = 1; link < chain.size(); ++link) {
    if (link < at_each_end || chain.size() - link <= at_each_end) {
      text += ", behind " + command_text(process, chain[link]);
    } else if (link == at_each_end) {
      text += fmt::format(", behind {} more", chain.size() - 2 * at_each_end);
    }
  }
  return text;
}

std::string wait_text(const Process& process, const Wait& wait) {
  const auto awaited = process.find(wait.command);
  const std::string what = awaited                        ? chain_text(process, *awaited)
                           : wait.kind == WaitKind::queue ? "a queue"
                                                          : "the commands that use a dying object";
  return fmt::format("{}: thread {} had waited {} for {}.", site_text(wait.where), wait.thread,
                     duration_text(wait.end - wait.start), what);
}

std::size_t count_behind(const Process& process, Index root) {
  std::vector<bool> seen(process.commands.size());
  std::size_t count = 0;
  for (std::vector<Index> pending{root}; !pending.empty();) {
    const Index index = pending.back();
    pending.pop_back();
    for (const Index successor : process.successors_of(index)) {
      if (seen[successor] || process.commands[successor].finished()) continue;
      seen[successor] = true;
      pending.push_back(successor);
      ++count;
    }
  }
  return count;
}

std::string root_text(const Process& process, Index root) {
  const Command& command = process.commands[root];
  const std::string lasted = duration_text(command.duration());
  std::string state = fmt::format("had run for {} on {}", lasted, place_text(command.device));
  if (!command.device.empty() && !command.device.str().starts_with("tbb")) {
    state = fmt::format("was issued to {} {} earlier and not seen to end", command.device.str(), lasted);
  }
  if (command.is_host_accessor())
    state = fmt::format("had been held by thread {} for {}", command.thread, lasted);
  if (command.state == State::waiting) state = "had not started";
  return fmt::format("{}: #{} {} {}, with {} behind it.", site_text(command.where), command.id,
                     title_text(process, command), state, count_text(count_behind(process, root), "command"));
}

}  // namespace

std::vector<std::string> explain_unfinished(const Process& process, std::size_t most) {
  std::vector<std::string> sentences;
  for (const Wait& wait : process.waits) {
    if (!wait.finished && sentences.size() < most) sentences.push_back(wait_text(process, wait));
  }
  std::vector<Index> roots;
  for (Index index = 0; index < process.commands.size(); ++index) {
    const Command& command = process.commands[index];
    if (command.finished() || unfinished_predecessor(process, index)) continue;
    // A process does not wait for the memory of its last buffers to be freed.
    if (command.kind != Kind::release || count_behind(process, index) != 0) roots.push_back(index);
  }
  std::ranges::stable_partition(roots,
                                [&](Index root) { return process.commands[root].state == State::running; });
  for (std::size_t index = 0; index < std::min(most, roots.size()); ++index) {
    sentences.push_back(root_text(process, roots[index]));
  }
  if (roots.size() > most) sentences.push_back(fmt::format("And {} more like these.", roots.size() - most));
  return sentences;
}

}  // namespace sluice::tool
