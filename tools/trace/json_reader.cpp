#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <istream>
#include <nlohmann/json.hpp>

#include "json.hpp"

namespace sluice::tool {
namespace {

using Json = nlohmann::json;

/// The library's message without its code.
std::string_view message_of(const std::exception& error) {
  const std::string_view text = error.what();
  return text.starts_with("[json.") ? text.substr(text.find(' ') + 1) : text;
}

const std::string& string_of(const Json& value) { return value.get_ref<const std::string&>(); }

template <class Enum>
Enum enum_of(const Json& value) {
  const auto names = names_of(Enum{});
  const auto found = std::ranges::find(names, string_of(value));
  if (found == names.end()) throw Failure(value.dump() + " is not a word of the format");
  return static_cast<Enum>(found - names.begin());
}

Time time_of(const Json& microseconds) {
  constexpr double ten_years = 3.2e14;
  const auto value = microseconds.get<double>();
  if (value < 0 || value > ten_years) throw Failure(microseconds.dump() + " is not a time");
  return std::llround(value * 1000);
}

/// Zero if the key is absent.
template <class Unsigned = std::uint64_t>
Unsigned count_of(const Json& object, const char* key) {
  const auto found = object.find(key);
  if (found == object.end()) return 0;
  const auto value = found->get<double>();
  if (value < 0 || value != std::floor(value) ||
      value >= std::ldexp(1.0, std::numeric_limits<Unsigned>::digits)) {
    throw Failure(fmt::format("\"{}\" is {}, not a whole number in range", key, found->dump()));
  }
  return found->get<Unsigned>();
}

Text text_of(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() ? Text() : Text(string_of(*found));
}

Text device_of(const Json& args, const char* key) {
  const Text label = text_of(args, key);
  return label.str() == "host" ? Text() : label;
}

Site site_of(const Json& args) { return {text_of(args, "file"), count_of<std::uint32_t>(args, "line")}; }

Access access_of(const Json& args) {
  return args.contains("access") ? enum_of<Access>(args.at("access")) : Access::none;
}

void add_command(const Json& event, Process& process) {
  const Json& args = event.at("args");
  Command command{.id = count_of(args, "id"),
                  .kind = enum_of<Kind>(event.at("cat")),
                  .state = enum_of<State>(args.at("state")),
                  .access = access_of(args),
                  .memory = count_of<std::uint32_t>(args, "buffer"),
                  .thread = count_of<std::uint32_t>(args, "thread"),
                  .name = {},
                  .where = site_of(args),
                  .device = device_of(args, "device"),
                  .from = device_of(args, "from"),
                  .to = device_of(args, "to"),
                  .bytes = count_of(args, "bytes"),
                  .submitted = time_of(args.at("submitted")),
                  .start = time_of(event.at("ts"))};
  command.end = command.start + time_of(event.at("dur"));
  command.name = text_of(event, "name");
  command.source = count_of(args, "source");
  command.destination = count_of(args, "destination");
  command.pageable = args.value("pageable", false);
  process.commands.push_back(command);
  if (!args.contains("accessors")) return;
  for (const Json& accessor : args.at("accessors")) {
    process.accessors.push_back(
        {command.id, count_of<std::uint32_t>(accessor, "buffer"), access_of(accessor), site_of(accessor)});
  }
}

void add_edge(const Json& event, Process& process) {
  const Json& args = event.at("args");
  process.edges.push_back({count_of(args, "from"), count_of(args, "to"), enum_of<Cause>(event.at("name")),
                           access_of(args), count_of<std::uint32_t>(args, "buffer"), count_of(args, "begin"),
                           count_of(args, "end")});
}

void add_wait(const Json& event, Process& process) {
  const Json& args = event.at("args");
  const Time start = time_of(event.at("ts"));
  process.waits.push_back({enum_of<WaitKind>(args.at("for")), args.at("finished").get<bool>(),
                           count_of<std::uint32_t>(args, "thread"), count_of(args, "command"), site_of(args),
                           start, start + time_of(args.at("lasted"))});
}

void add_build(const Json& event, Process& process) {
  const Json& args = event.at("args");
  const Time start = time_of(event.at("ts"));
  process.builds.push_back(
      {text_of(args, "kernel"), device_of(args, "device"), start, start + time_of(args.at("lasted"))});
}

void describe(const Json& description, Process& process) {
  process.pid = description.at("system_pid").get<int>();
  if (const Json& rank = description.at("rank"); !rank.is_null()) process.rank = rank.get<int>();
  process.host = string_of(description.at("host"));
  process.program = string_of(description.at("program"));
  process.runtime_version = string_of(description.at("runtime"));
  process.ending = string_of(description.at("ending"));
  process.cut_short = string_of(description.at("cut_short"));
  for (const auto& device : description.at("devices").items()) {
    process.device_names[Text(device.key())] = Text(string_of(device.value()));
  }
  for (const Json& buffer : description.at("buffers")) {
    process.buffers[count_of<std::uint32_t>(buffer, "id")] = {text_of(buffer, "name"),
                                                              count_of(buffer, "bytes"), site_of(buffer)};
  }
}

Time origin_of(const Json& other) {
  const std::string& text = string_of(other.at("origin_unix_ns"));
  Time origin = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), origin).ptr;
  if (end != text.data() + text.size() || origin < 0 || origin > std::numeric_limits<Time>::max() / 2) {
    throw Failure(fmt::format("\"origin_unix_ns\" is {}, not a time", Json(text).dump()));
  }
  return origin;
}

void shift(Process& process, Time origin) {
  for (Command& command : process.commands) {
    for (Time* time : {&command.submitted, &command.start, &command.end}) *time += origin;
  }
  for (Wait& wait : process.waits) {
    for (Time* time : {&wait.start, &wait.end}) *time += origin;
  }
  for (Build& build : process.builds) {
    for (Time* time : {&build.start, &build.end}) *time += origin;
  }
}

/// Takes each event as soon as it is parsed, so that the document is never in memory whole.
class Reader {
 public:
  Json parse(std::istream& in) {
    return Json::parse(in, [this](int depth, Json::parse_event_t step, Json& parsed) {
      if (depth == 1 && step == Json::parse_event_t::key) among_events_ = parsed == "traceEvents";
      if (depth != 2 || step != Json::parse_event_t::object_end || !among_events_) return true;
      take(parsed);
      return false;
    });
  }

  std::size_t events() const { return events_; }

  void finish(const Json& other, Trace& trace) {
    if (!first_fault_.empty()) throw Failure(first_fault_);
    for (const Json& description : other.at("processes")) {
      const auto found = processes_.extract(count_of(description, "pid"));
      Process process = found ? std::move(found.mapped()) : Process();
      describe(description, process);
      shift(process, origin_of(other));
      process.link();
      const auto twin = std::ranges::adjacent_find(process.commands, {}, &Command::id);
      if (twin != process.commands.end()) throw Failure(fmt::format("command {} is there twice", twin->id));
      trace.add(std::move(process));
    }
    if (!processes_.empty()) {
      throw Failure(fmt::format("\"processes\" does not list pid {}", processes_.begin()->first));
    }
  }

 private:
  /// A fault waits until the version is known: in another format it would be no fault.
  void take(const Json& event) {
    ++events_;
    if (!first_fault_.empty()) return;
    try {
      const std::string& phase = string_of(event.at("ph"));
      if (phase == "X") add_command(event, processes_[count_of(event, "pid")]);
      if (phase == "s") add_edge(event, processes_[count_of(event, "pid")]);
      if (phase == "b") add_build(event, processes_[count_of(event, "pid")]);
      if (phase == "B") add_wait(event, processes_[count_of(event, "pid")]);
    } catch (const std::exception& error) {
      first_fault_ = fmt::format("event {}: {}", events_, message_of(error));
    }
  }

  bool among_events_ = false;
  std::size_t events_ = 0;
  std::string first_fault_;
  std::map<std::uint64_t, Process> processes_;
};

const Json& checked_description(const Json& document) {
  const Json::json_pointer format("/otherData/format"), version("/otherData/version");
  if (!document.is_array() && !document.contains("traceEvents")) {
    throw Failure("this is JSON, but not a trace: it has no \"traceEvents\"");
  }
  if (!document.contains(format) || document.at(format) != json_format_name || !document.contains(version)) {
    throw Failure(
        "this trace was not written by sluice-trace: \"otherData\" does not name our format and a version");
  }
  if (document.at(version) != json_format_version) {
    throw Failure(fmt::format("the trace has format version {}; this sluice-trace reads version {}",
                              document.at(version).dump(), json_format_version));
  }
  if (!document.at("traceEvents").is_array())
    throw Failure("the trace is damaged: \"traceEvents\" is not a list");
  return document.at("otherData");
}

}  // namespace

void read_json(std::istream& in, Trace& trace) {
  if (in.peek() == std::istream::traits_type::eof()) throw Failure("the file is empty");
  Reader reader;
  Json document;
  try {
    document = reader.parse(in);
  } catch (const Json::exception& error) {
    if (in.peek() == std::istream::traits_type::eof()) {
      throw Failure(
          fmt::format("the trace is truncated: the file ends in the middle of its JSON, after {} events",
                      reader.events()));
    }
    throw Failure(fmt::format("not a trace, because it is not valid JSON in UTF-8: {}", message_of(error)));
  }
  const Json& description = checked_description(document);
  try {
    reader.finish(description, trace);
  } catch (const std::exception& error) {
    throw Failure(fmt::format("the trace is damaged: {}", message_of(error)));
  }
}

}  // namespace sluice::tool
