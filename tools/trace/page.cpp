#include "page.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <ostream>
#include <unordered_map>

#include "critical_path.hpp"
#include "page_source.hpp"
#include "tracks.hpp"
#include "words.hpp"

namespace sluice::tool {
namespace {

using Json = nlohmann::json;

/// What page/model.js reads. Slices are commands, waits and builds; they and the edges are flat lists of
/// numbers, in which a text is its position in "texts".
class PageData {
 public:
  explicit PageData(const Trace& trace) : origin_(trace.origin()) {
    for (const Process& process : trace.processes) add(process);
  }

  Json finish(const std::string& report) && {
    return {{"report", report},  {"processes", processes_}, {"tracks", tracks_},    {"texts", texts_},
            {"slices", slices_}, {"edges", edges_},         {"critical", critical_}};
  }

 private:
  using Number = std::int64_t;

  Number number_of(std::string_view text) {
    const auto [entry, added] = numbers_.try_emplace(std::string(text), std::ssize(texts_));
    if (added) texts_.emplace_back(text);
    return entry->second;
  }

  Number number_of(const Site& site) {
    return number_of(site.file.empty() ? "" : fmt::format("{}:{}", site.file.str(), site.line));
  }

  static std::string reason_text(const Process& process, const Edge& edge) {
    if (edge.cause != Cause::memory) return std::string(name_of(edge.cause));
    const Kind waiting = process.commands[edge.target].kind;
    if (waiting == Kind::release || waiting == Kind::linked_alloca) return buffer_text(process, edge.memory);
    return fmt::format("{} [{}, {}) {}", buffer_text(process, edge.memory), edge.begin, edge.end,
                       name_of(edge.access));
  }

  static std::string data_text(const Process& process, const Command& command) {
    std::string text = command.bytes != 0 ? bytes_text(command.bytes) : "";
    for (const Accessor& accessor : process.accessors_of(command)) {
      text += fmt::format("{}{} ({})", text.empty() ? "" : ", ", buffer_text(process, accessor.memory),
                          name_of(accessor.access));
    }
    return text;
  }

  void add(const Process& process) {
    const Tracks tracks = lay_out(process);
    const Number first_track = std::ssize(tracks_);
    const Number first_slice = slice_count_;
    for (const std::string& name : tracks.names)
      tracks_.push_back({{"name", name}, {"process", processes_.size()}});
    processes_.push_back(process_text(process));

    for (std::size_t index = 0; index < process.commands.size(); ++index) {
      const Command& command = process.commands[index];
      add_slice({static_cast<Number>(command.id), first_track + tracks.of_command[index],
                 command.start - origin_, command.duration(), command.start - command.submitted,
                 number_of(name_of(command.kind)), number_of(title_text(process, command)),
                 number_of(name_of(command.state)),
                 number_of(command.is_transfer() ? direction_text(command) : place_text(command.device)),
                 number_of(command.where), number_of(data_text(process, command))});
    }
    for (std::size_t index = 0; index < process.waits.size(); ++index) {
      const Wait& wait = process.waits[index];
      add_slice({0, first_track + tracks.of_wait[index], wait.start - origin_, wait.end - wait.start, 0,
                 number_of("wait"), number_of(fmt::format("wait: {}", name_of(wait.kind))),
                 number_of(wait.finished ? "complete" : "running"), number_of("host"), number_of(wait.where),
                 number_of("")});
    }
    for (std::size_t index = 0; index < process.builds.size(); ++index) {
      const Build& build = process.builds[index];
      add_slice({0, first_track + tracks.of_build[index], build.start - origin_, build.end - build.start, 0,
                 number_of("build"), number_of(title_text(build)), number_of("complete"),
                 number_of(place_text(build.device)), number_of(""), number_of("")});
    }
    for (const Edge& edge : process.edges) {
      edges_.insert(edges_.end(), {first_slice + edge.source, first_slice + edge.target,
                                   number_of(reason_text(process, edge))});
    }
    for (const Index index : critical_path(process).commands) critical_.push_back(first_slice + index);
  }

  /// In the order of FIELDS in page/model.js.
  void add_slice(const std::array<Number, 11>& fields) {
    slices_.insert(slices_.end(), fields.begin(), fields.end());
    ++slice_count_;
  }

  const Time origin_;
  Number slice_count_ = 0;
  std::vector<std::string> processes_, texts_;
  std::unordered_map<std::string, Number> numbers_;
  Json tracks_ = Json::array();
  std::vector<Number> slices_, edges_, critical_;
};

}  // namespace

void write_page(const Trace& trace, const std::string& report, std::ostream& out) {
  constexpr std::string_view marker = "{{trace}}";
  const std::size_t place = page_source.find(marker);
  out << page_source.substr(0, place);
  // With no < in it, nothing can end the script element that holds it.
  for (const char c : PageData(trace).finish(report).dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<') {
      out << "\\u003c";
    } else {
      out.put(c);
    }
  }
  out << page_source.substr(place + marker.size());
}

}  // namespace sluice::tool
