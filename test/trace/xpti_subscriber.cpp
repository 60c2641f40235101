// A subscriber that knows only XPTI. It prints a line for each notification.

#include <xpti/xpti_trace_framework.h>

#include <cinttypes>
#include <cstdio>
#include <string>

namespace {

std::string metadata(xpti::trace_event_data_t* event, const std::string& key) {
  for (const auto& [name, value] : *xptiQueryMetadata(event)) {
    if (xptiLookupString(name) != key) continue;
    const xpti::object_data_t object = xptiLookupObject(value);
    return {object.data, object.size};
  }
  return "none";
}

void print(uint16_t point, xpti::trace_event_data_t*, xpti::trace_event_data_t* event, uint64_t,
           const void* data) {
  switch (point) {
    case xpti::trace_graph_create: std::puts("graph"); break;
    case xpti::trace_node_create:
      std::printf("node %" PRIu64 " %s %s at %s\n", event->unique_id, static_cast<const char*>(data),
                  metadata(event, "kernel_name").c_str(), xptiQueryPayload(event)->source_file);
      break;
    case xpti::trace_edge_create:
      std::printf("edge %" PRIu64 " %" PRIu64 "\n", event->source_id, event->target_id);
      break;
    case xpti::trace_task_begin: std::printf("begin %" PRIu64 "\n", event->unique_id); break;
    case xpti::trace_task_end: std::printf("end %" PRIu64 "\n", event->unique_id); break;
    case xpti::trace_wait_begin: std::printf("%s begins\n", static_cast<const char*>(data)); break;
    case xpti::trace_wait_end: std::printf("%s ends\n", static_cast<const char*>(data)); break;
    default: std::printf("call %s\n", static_cast<const xpti::function_with_args_t*>(data)->function_name);
  }
}

}  // namespace

void xptiTraceInit(unsigned major, unsigned minor, const char* version, const char* stream) {
  std::printf("stream %s %u.%u %s\n", stream, major, minor, version);
  for (const uint16_t point : {xpti::trace_graph_create, xpti::trace_node_create, xpti::trace_edge_create,
                               xpti::trace_task_begin, xpti::trace_task_end, xpti::trace_wait_begin,
                               xpti::trace_wait_end, xpti::trace_function_with_args_end}) {
    xptiRegisterCallback(xptiRegisterStream(stream), point, print);
  }
}

void xptiTraceFinish(const char* stream) { std::printf("finish %s\n", stream); }
