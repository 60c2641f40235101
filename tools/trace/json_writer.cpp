#include <fmt/compile.h>

#include <nlohmann/json.hpp>
#include <ostream>
#include <unordered_map>

#include "json.hpp"
#include "tracks.hpp"
#include "words.hpp"

namespace sluice::tool {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// Commands, edges and waits come by the million, so they are formatted straight from templates, with each
/// text encoded once by the JSON library. That spares building an object for each.
class EventWriter {
 public:
  EventWriter(std::ostream& out, Time origin) : out_(out), origin_(origin) {}

  void write(const Process& process, std::size_t pid) {
    pid_ = pid;
    const Tracks tracks = lay_out(process);
    write_metadata("process_name", 0, {{"name", process_text(process)}});
    for (std::size_t track = 0; track < tracks.names.size(); ++track) {
      write_metadata("thread_name", track + 1, {{"name", tracks.names[track]}});
      write_metadata("thread_sort_index", track + 1, {{"sort_index", track}});
    }
    for (std::size_t index = 0; index < process.commands.size(); ++index) {
      write_command(process, process.commands[index], tracks.of_command[index]);
    }
    for (const Edge& edge : process.edges) write_edge(process, edge, tracks);
    for (std::size_t index = 0; index < process.waits.size(); ++index) {
      write_wait(process.waits[index], tracks.of_wait[index]);
    }
    for (std::size_t index = 0; index < process.builds.size(); ++index) {
      write_build(process.builds[index], tracks.of_build[index]);
    }
  }

 private:
  template <class Format, class... Args>
  void add(const Format& format, const Args&... args) {
    fmt::format_to(fmt::appender(event_), format, args...);
  }
  void append(std::string_view text) { event_.append(text); }

  void flush_event() {
    out_ << std::exchange(separator_, ",\n");
    out_.write(event_.data(), static_cast<std::streamsize>(event_.size()));
    event_.clear();
  }

  const std::string& quoted(const std::string& text) {
    std::string& encoded = encoded_[text];
    if (encoded.empty()) encoded = dump(text);
    return encoded;
  }

  void add_microseconds(std::string_view key, Time time) {
    add(FMT_COMPILE(R"(,"{}":{}.{:03})"), key, time / 1000, time % 1000);
  }

  void add_site(const Site& site) {
    if (!site.file.empty()) add(FMT_COMPILE(R"(,"file":{},"line":{})"), quoted(site.file.str()), site.line);
  }

  void open_event(char phase, std::string_view category, const std::string& name, std::uint32_t track,
                  Time time) {
    add(FMT_COMPILE(R"({{"ph":"{}","cat":"{}","name":{},"pid":{},"tid":{})"), phase, category, quoted(name),
        pid_, track + 1);
    add_microseconds("ts", time - origin_);
  }

  void write_metadata(std::string_view name, std::size_t tid, const Json& args) {
    append(dump({{"ph", "M"}, {"name", name}, {"pid", pid_}, {"tid", tid}, {"args", args}}));
    flush_event();
  }

  void write_command(const Process& process, const Command& command, std::uint32_t track) {
    open_event('X', name_of(command.kind), title_text(process, command), track, command.start);
    add_microseconds("dur", command.duration());
    add(FMT_COMPILE(R"(,"args":{{"id":{},"state":"{}","device":{},"thread":{})"), command.id,
        name_of(command.state), quoted(place_text(command.device)), command.thread);
    add_microseconds("submitted", command.submitted - origin_);
    add_site(command.where);
    if (command.memory != 0) add(FMT_COMPILE(R"(,"buffer":{})"), command.memory);
    if (command.bytes != 0) add(FMT_COMPILE(R"(,"bytes":{})"), command.bytes);
    if (command.access != Access::none) add(FMT_COMPILE(R"(,"access":"{}")"), name_of(command.access));
    if (command.is_transfer()) {
      add(FMT_COMPILE(R"(,"from":{},"to":{})"), quoted(place_text(command.from)),
          quoted(place_text(command.to)));
    }
    if (command.source != 0) add(FMT_COMPILE(R"(,"source":{})"), command.source);
    if (command.destination != 0) add(FMT_COMPILE(R"(,"destination":{})"), command.destination);
    if (command.pageable) append(R"(,"pageable":true)");
    const std::span<const Accessor> accessors = process.accessors_of(command);
    for (const Accessor& accessor : accessors) {
      append(&accessor == accessors.data() ? R"(,"accessors":[)" : ",");
      add(FMT_COMPILE(R"({{"buffer":{},"access":"{}")"), accessor.memory, name_of(accessor.access));
      add_site(accessor.where);
      append("}");
    }
    append(accessors.empty() ? "}}" : "]}}");
    flush_event();
  }

  /// An arrow's ends attach to the slices that hold their times.
  void write_edge(const Process& process, const Edge& edge, const Tracks& tracks) {
    const auto open_end = [&](char phase, Index index) {
      const Command& command = process.commands[index];
      open_event(phase, "edge", std::string(name_of(edge.cause)), tracks.of_command[index],
                 command.start + command.duration() / 2);
    };
    open_end('s', edge.source);
    add(FMT_COMPILE(R"(,"id":{},"args":{{"from":{},"to":{})"), ++flows_, edge.from, edge.to);
    if (edge.cause == Cause::memory) {
      add(FMT_COMPILE(R"(,"buffer":{},"access":"{}","begin":{},"end":{})"), edge.memory, name_of(edge.access),
          edge.begin, edge.end);
    }
    append("}}");
    flush_event();
    open_end('f', edge.target);
    add(FMT_COMPILE(R"(,"id":{},"bp":"e"}})"), flows_);
    flush_event();
  }

  void write_wait(const Wait& wait, std::uint32_t track) {
    const std::string name = fmt::format("wait: {}", name_of(wait.kind));
    open_event('B', "wait", name, track, wait.start);
    add(FMT_COMPILE(R"(,"args":{{"for":"{}","command":{},"thread":{},"finished":{})"), name_of(wait.kind),
        wait.command, wait.thread, wait.finished);
    add_microseconds("lasted", wait.end - wait.start);
    add_site(wait.where);
    append("}}");
    flush_event();
    open_event('E', "wait", name, track, wait.end);
    append("}");
    flush_event();
  }

  /// Of a phase that readers who know no builds pass over.
  void write_build(const Build& build, std::uint32_t track) {
    open_event('b', "build", title_text(build), track, build.start);
    add(FMT_COMPILE(R"(,"id":{},"args":{{"device":{},"kernel":{})"), ++flows_,
        quoted(place_text(build.device)), quoted(build.kernel.str()));
    add_microseconds("lasted", build.end - build.start);
    append("}}");
    flush_event();
    open_event('e', "build", title_text(build), track, build.end);
    add(FMT_COMPILE(R"(,"id":{}}})"), flows_);
    flush_event();
  }

  std::ostream& out_;
  const Time origin_;
  std::size_t pid_ = 0;
  std::size_t flows_ = 0;
  const char* separator_ = "\n";
  fmt::memory_buffer event_;
  std::unordered_map<std::string, std::string> encoded_;
};

Json describe(const Process& process, std::size_t pid) {
  Json devices = Json::object();
  for (const auto& [label, name] : process.device_names) devices[label.str()] = name.str();
  Json buffers = Json::array();
  for (const auto& [id, buffer] : process.buffers) {
    buffers.push_back({{"id", id},
                       {"name", buffer.name.str()},
                       {"bytes", buffer.bytes},
                       {"file", buffer.where.file.str()},
                       {"line", buffer.where.line}});
  }
  return {{"pid", pid},
          {"system_pid", process.pid},
          {"rank", process.rank ? Json(*process.rank) : Json()},
          {"host", process.host},
          {"program", process.program},
          {"runtime", process.runtime_version},
          {"ending", process.ending},
          {"cut_short", process.cut_short},
          {"devices", std::move(devices)},
          {"buffers", std::move(buffers)}};
}

}  // namespace

void write_json(const Trace& trace, std::ostream& out) {
  EventWriter events(out, trace.origin());
  Json processes = Json::array();
  out << R"({"traceEvents":[)";
  for (const Process& process : trace.processes) {
    const std::size_t pid = processes.size() + 1;
    events.write(process, pid);
    processes.push_back(describe(process, pid));
  }
  const Json other{{"format", json_format_name},
                   {"version", json_format_version},
                   {"origin_unix_ns", std::to_string(trace.origin())},
                   {"processes", std::move(processes)}};
  out << "\n],\n" << R"("displayTimeUnit":"ns","otherData":)" << dump(other) << "}\n";
}

}  // namespace sluice::tool
