#pragma once

#include "support.hpp"

/// Writes a trace with chosen times, from docs/trace-format.md. Times are milliseconds; line N of app.cpp
/// submits command N; buffer 1 is called grid.
class TraceBuilder {
 public:
  TraceBuilder& command(int id, const char* kind, const std::string& name, double start, double end,
                        const Json& more = Json::object()) {
    Json args{{"id", id},       {"state", "complete"},   {"device", "cuda:0"}, {"thread", 1},
              {"submitted", 0}, {"file", "src/app.cpp"}, {"line", id}};
    args.update(more);
    args["submitted"] = args["submitted"].get<double>() * 1000;
    return add({{"ph", "X"},
                {"cat", kind},
                {"name", name},
                {"ts", start * 1000},
                {"dur", (end - start) * 1000},
                {"args", args}});
  }

  TraceBuilder& copy(int id, bool to_device, const char* access, double start, double end) {
    return command(id, "copy", "copy grid", start, end,
                   {{"buffer", 1},
                    {"bytes", 1 << 20},
                    {"access", access},
                    {"from", to_device ? "host" : "cuda:0"},
                    {"to", to_device ? "cuda:0" : "host"}});
  }

  TraceBuilder& host_accessor(int id, const char* access, double start, double end) {
    return command(id, "empty", "host accessor on grid", start, end,
                   {{"buffer", 1}, {"access", access}, {"device", "host"}});
  }

  TraceBuilder& edge(int from, int to) {
    return add({{"ph", "s"}, {"name", "event"}, {"args", {{"from", from}, {"to", to}}}});
  }

  TraceBuilder& wait(const char* kind, int command, double start, double end, bool finished = true) {
    return add({{"ph", "B"},
                {"ts", start * 1000},
                {"args",
                 {{"for", kind},
                  {"command", command},
                  {"thread", 1},
                  {"finished", finished},
                  {"lasted", (end - start) * 1000},
                  {"file", "app.cpp"},
                  {"line", 99}}}});
  }

  static Json accessing(const char* access, int line) {
    return {{"accessors",
             Json::array({{{"buffer", 1}, {"access", access}, {"file", "app.cpp"}, {"line", line}}})}};
  }

  std::string text() const {
    return R"({"otherData": {"format": "sluice-trace", "version": 1, "origin_unix_ns": "1000", "processes": [
      {"pid": 1, "system_pid": 7, "rank": null, "host": "h", "program": "app", "runtime": "0", "ending": "",
       "cut_short": "", "devices": {"cuda:0": "GPU"}, "buffers": [{"id": 1, "name": "grid", "bytes": 1048576}]}]},
      "traceEvents": [)" +
           events_ + "]}";
  }

 private:
  TraceBuilder& add(Json event) {
    event["pid"] = 1;
    events_ += (events_.empty() ? "" : ",\n") + event.dump();
    return *this;
  }

  std::string events_;
};
