#include "call_stack.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <sstream>

#include "child.hpp"

namespace sluice::tool {
namespace {

/// Of a function, inlined or not.
struct Frame {
  bool is_a_librarys() const {
    const std::string_view file = where.file.str();
    return file.find("include/sycl/") != file.npos || file.find("include/c++/") != file.npos;
  }

  std::string function;
  /// Its line is zero if there is no debug information.
  Site where;
};

using FrameTable = std::map<CodeAddress, std::vector<Frame>>;

/// From "file:line", perhaps with a remark behind it.
Site site_in(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  Site site{Text(text.substr(0, colon))};
  if (colon != text.npos) std::from_chars(text.data() + colon + 1, text.data() + text.size(), site.line);
  return site;
}

/// For addresses of one file.
void look_up(FrameTable::iterator first, FrameTable::iterator last) {
  const Text file = first->first.file;
  std::error_code error;
  if (!std::filesystem::is_regular_file(file.str(), error)) return;
  std::vector<std::string> command{"addr2line", "--addresses", "--functions",
                                   "--inlines", "--demangle",  "--exe=" + file.str()};
  for (auto each = first; each != last; ++each) command.push_back(fmt::format("{:#x}", each->first.address));

  std::istringstream lines(output_of(command));
  std::vector<Frame>* frames = nullptr;
  for (std::string line, place; std::getline(lines, line);) {
    if (line.starts_with("0x") && first != last) {
      frames = &first++->second;
    } else if (frames && std::getline(lines, place)) {
      frames->push_back({line, site_in(place)});
    }
  }
}

FrameTable frames_of(const std::map<std::uint64_t, CallStack>& stacks) {
  FrameTable table;
  for (const auto& [kernel, stack] : stacks) {
    for (const CodeAddress& address : stack) table[address];
  }
  constexpr int most_in_one_command = 4096;
  for (auto first = table.begin(); first != table.end();) {
    auto last = first;
    for (int count = 0;
         last != table.end() && last->first.file == first->first.file && count != most_in_one_command;
         ++count)
      ++last;
    look_up(first, last);
    first = last;
  }
  return table;
}

/// Whether the function is a template over a lambda, or over the kernel's own class.
bool is_wrapper(std::string_view function, std::string_view kernel) {
  if (function.find("operator()") != function.npos && function.find('<') > function.find("operator()"))
    return false;
  const std::string_view arguments = function.substr(std::min(function.find('<'), function.size()));
  return std::ranges::any_of(std::array<std::string_view, 4>{"lambda(", "lambda at", "$_", kernel},
                             [&](std::string_view word) { return arguments.find(word) != arguments.npos; });
}

bool is_same_file(Text one, Text other) {
  return std::filesystem::path(one.str()).filename() == std::filesystem::path(other.str()).filename();
}

Site line_of_kernel(const Command& command, const CallStack& stack, const FrameTable& table) {
  bool is_in_wrapper = false;
  for (const CodeAddress& address : stack) {
    for (const Frame& frame : table.at(address)) {
      const bool counts =
          is_in_wrapper ? !frame.is_a_librarys() : is_same_file(frame.where.file, command.where.file);
      if (!counts) continue;
      if (frame.where.line == 0) return command.where;
      if (!is_wrapper(frame.function, command.name.str())) return is_in_wrapper ? frame.where : command.where;
      is_in_wrapper = true;
    }
  }
  return command.where;
}

}  // namespace

void see_through_wrappers(Process& process, const std::map<std::uint64_t, CallStack>& stacks) {
  const FrameTable table = frames_of(stacks);
  std::map<std::pair<std::uint64_t, Site>, Site> lines;
  // The memory commands that a submission needed have its line, and come just before its own command.
  std::map<std::uint32_t, std::vector<Command*>> preparations;
  for (Command& command : process.commands) {
    std::vector<Command*>& prepared = preparations[command.thread];
    if (command.memory != 0 && !command.is_host_accessor()) {
      prepared.push_back(&command);
      continue;
    }
    if (const auto stack = stacks.find(command.kernel); stack != stacks.end()) {
      const auto [line, is_new] = lines.try_emplace({command.kernel, command.where});
      if (is_new) line->second = line_of_kernel(command, stack->second, table);
      for (Command* each : prepared) {
        if (each->where == command.where) each->where = line->second;
      }
      command.where = line->second;
    }
    prepared.clear();
  }
}

}  // namespace sluice::tool
