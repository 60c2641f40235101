#include "core/trace/dot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/trace/devices.hpp"

namespace sluice::trace {
namespace {

using namespace graph;
using Lines = std::vector<std::string>;

constexpr std::size_t longest_line = 120;

bool continues_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

std::string name_of(Place place) { return place ? describe(place)->label : "host"; }

std::string_view name_of(AccessMode mode) {
  constexpr std::array names{"read", "write", "read_write", "no_init"};
  return names.at(static_cast<std::size_t>(mode));
}

bool allocates(const CommandNotes& command) {
  return command.facts.kind == CommandKind::alloca_ || command.facts.kind == CommandKind::linked_alloca;
}

struct Look {
  const char* state;
  const char* fill;
  const char* ink;
};

Look look_of(CommandNotes::State state) {
  using enum CommandNotes::State;
  switch (state) {
    case waiting: return {"waiting", "#ffffff", "#1f2937"};
    case blocked: return {"blocked", "#fed7d7", "#9b1c1c"};
    case held: return {"blocked while the accessor lives", "#c81e1e", "#ffffff"};
    case running: return {"running", "#fef3c7", "#1f2937"};
    case complete: return {"complete", "#f1f3f5", "#4b5563"};
    case failed: return {"failed", "#6b21a8", "#ffffff"};
    case skipped: break;
  }
  return {"skipped", "#f3e8ff", "#6b21a8"};
}

class DotWriter {
 public:
  explicit DotWriter(const Picture& picture) : picture_(picture) {}

  std::string write(std::string_view title) && {
    Lines caption{std::string(title)};
    if (picture_.finished_left_out != 0) {
      caption.push_back(fmt::format("{} earlier finished commands are left out", picture_.finished_left_out));
    }
    if (picture_.unfinished_left_out != 0) {
      caption.push_back(fmt::format("{} unfinished commands are left out", picture_.unfinished_left_out));
    }
    line("digraph sluice {{");
    line("  graph [label={}, labelloc=t, fontname=Helvetica, fontsize=12, ranksep=0.3];", dot_label(caption));
    line(R"(  node [shape=box, style="rounded,filled", color="#9ca3af", fontname=Helvetica, fontsize=10];)");
    line(R"(  edge [color="#6b7280", fontcolor="#374151", fontname=Helvetica, fontsize=9, arrowsize=0.7];)");
    for (const auto& [id, command] : picture_.commands) write_command(id, command);
    for (const auto& [id, memory] : picture_.memories) write_allocations(id, memory);
    line("}}");
    return std::move(text_);
  }

 private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...);
    text_ += '\n';
  }

  static std::string node_of(CommandId id) { return fmt::format("c{}", fmt::underlying(id)); }

  std::string name_of_memory(MemoryId id) const {
    const auto found = picture_.memories.find(id);
    if (found != picture_.memories.end() && !found->second.name.empty()) return found->second.name;
    return fmt::format("buffer {}", fmt::underlying(id));
  }

  const AllocationFacts* allocation_made_by(CommandId id, MemoryId memory) const {
    const auto notes = picture_.memories.find(memory);
    if (notes == picture_.memories.end()) return nullptr;
    const auto found = std::ranges::find(notes->second.allocations, id, &AllocationFacts::alloca_command);
    return found == notes->second.allocations.end() ? nullptr : &*found;
  }

  static std::string validity_of(const AllocationFacts& allocation) {
    return fmt::format("{}{} bytes valid", allocation.active ? "active, " : "", allocation.valid_bytes);
  }

  static std::string_view emphasis_of(const AllocationFacts* allocation) {
    return allocation && allocation->active ? R"(, color="#15803d", penwidth=3)" : "";
  }

  Lines lines_of(CommandId id, const CommandNotes& command) const {
    const CommandFacts& facts = command.facts;
    Lines lines{fmt::format("#{} {}", fmt::underlying(id), graph::name_of(facts.kind))};
    if (command.is_host_accessor()) {
      lines.push_back(fmt::format("host accessor, {}", name_of(*facts.access)));
    }
    if (!command.name.empty()) lines.push_back(command.name);
    if (facts.memory != MemoryId{}) lines.push_back(name_of_memory(facts.memory));

    const bool moves = facts.from != facts.to;
    lines.push_back(moves ? fmt::format("{} to {}", name_of(facts.from), name_of(facts.to))
                          : name_of(facts.device));
    if (facts.bytes != 0) lines.back() += fmt::format(", {} bytes", facts.bytes);
    if (!command.file.empty()) {
      lines.push_back(
          fmt::format("{}:{}", std::filesystem::path(command.file).filename().string(), facts.where.line));
    }
    lines.emplace_back(look_of(command.state).state);
    return lines;
  }

  void write_command(CommandId id, const CommandNotes& command) {
    Lines lines = lines_of(id, command);
    const AllocationFacts* allocation = allocation_made_by(id, command.facts.memory);
    if (allocation) lines.push_back(validity_of(*allocation));
    const Look look = look_of(command.state);
    line(R"(  {} [label={}, fillcolor="{}", fontcolor="{}"{}];)", node_of(id), dot_label(lines), look.fill,
         look.ink, emphasis_of(allocation));
    write_edges(id, command);
    for (const CommandId from : std::set(command.missing_edges.begin(), command.missing_edges.end())) {
      if (!picture_.commands.contains(from)) continue;
      line(R"(  {} -> {} [label=" missing edge ", style=dashed, penwidth=2, color="#c81e1e", )"
           R"(fontcolor="#c81e1e"];)",
           node_of(from), node_of(id));
    }
  }

  /// Every user of an allocation depends on its alloca; that is drawn only where no other edge implies it.
  void write_edges(CommandId id, const CommandNotes& command) {
    std::set<CommandId> allocas;
    for (const CommandNotes::Edge& edge : command.edges) {
      const std::set<CommandId>& earlier = allocas_before_[edge.from];
      allocas.insert(earlier.begin(), earlier.end());
    }
    const std::set<CommandId> implied = allocas;

    std::map<CommandId, Lines> reasons;
    for (const CommandNotes::Edge& edge : command.edges) {
      if (!picture_.commands.contains(edge.from) || implied.contains(edge.from)) continue;
      if (allocates(picture_.commands.at(edge.from))) allocas.insert(edge.from);
      Lines& known = reasons[edge.from];
      std::string reason = text_of(edge.reason, command);
      if (std::ranges::find(known, reason) == known.end()) known.push_back(std::move(reason));
    }
    for (const auto& [from, texts] : reasons) {
      const CommandNotes::State state = picture_.commands.at(from).state;
      const bool blocks = state == CommandNotes::State::held || state == CommandNotes::State::blocked;
      line("  {} -> {} [label={}{}];", node_of(from), node_of(id), dot_label(texts),
           blocks ? R"(, color="#c81e1e", penwidth=2)" : "");
    }
    allocas_before_[id] = std::move(allocas);
  }

  std::string text_of(const EdgeReason& reason, const CommandNotes& waiting) const {
    if (reason.cause == EdgeReason::Cause::event) return " event ";
    if (reason.cause == EdgeReason::Cause::queue_order) return " queue order ";
    if (allocates(waiting) || waiting.facts.kind == CommandKind::release) {
      return fmt::format(" {} ", name_of_memory(reason.memory));
    }
    const backend::ByteRange range = reason.range;
    return fmt::format(" {}{} {} ", name_of_memory(reason.memory),
                       range.empty() ? "" : fmt::format(" [{}, {})", range.begin, range.end),
                       name_of(reason.mode));
  }

  /// An allocation whose alloca is not in the picture gets a node of its own.
  void write_allocations(MemoryId id, const MemoryNotes& memory) {
    std::string host;
    Lines linked;
    for (std::size_t index = 0; index < memory.allocations.size(); ++index) {
      const AllocationFacts& allocation = memory.allocations[index];
      std::string node = node_of(allocation.alloca_command);
      if (!picture_.commands.contains(allocation.alloca_command)) {
        node = fmt::format("m{}_{}", fmt::underlying(id), index);
        line(R"(  {} [label={}, shape=cylinder, fillcolor="#ffffff"{}];)", node,
             dot_label(
                 {name_of_memory(id), "memory on " + name_of(allocation.place), validity_of(allocation)}),
             emphasis_of(&allocation));
      }
      if (!allocation.place) {
        host = node;
      } else if (allocation.linked_to_host) {
        linked.push_back(node);
      }
    }
    if (host.empty()) return;
    for (const std::string& node : linked) {
      line(R"(  {} -> {} [label=" linked ", dir=none, style=dashed, penwidth=2, color="#2563eb", )"
           R"(fontcolor="#2563eb"];)",
           host, node);
    }
  }

  const Picture& picture_;
  std::map<CommandId, std::set<CommandId>> allocas_before_;
  std::string text_;
};

}  // namespace

std::string dot_label(const Lines& lines) {
  std::string quoted;
  for (const std::string& line : lines) {
    if (!quoted.empty()) quoted += "\\n";
    for (std::size_t index = 0; index < line.size(); ++index) {
      const char c = line[index];
      if (index >= longest_line && !continues_a_character(c)) {
        quoted += "...";
        break;
      }
      if (c == '"' || c == '\\') quoted += '\\';
      quoted += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
      if (c == '&') quoted += "amp;";
    }
  }
  return '"' + quoted + '"';
}

std::string to_dot(const Picture& picture, std::string_view title) { return DotWriter(picture).write(title); }

}  // namespace sluice::trace
