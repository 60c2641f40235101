// A subscriber that passes the runtime's events on to XPTI's dispatcher, and so to XPTI's subscribers.

#include <sycl/ext/sluice/subscriber.h>

#include <deque>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "core/trace/xpti/dispatcher.hpp"
#include "support/log.hpp"

namespace sluice::trace {
namespace {

using Point = xpti::trace_point_type_t;

constexpr const char* graph_stream_name = "sycl";
// Not DPC++'s name for its debug stream, whose subscribers would decode our arguments as DPC++'s.
constexpr const char* debug_stream_name = "sluice.debug";

/// As DPC++ names its nodes.
const char* node_type_of(const sluice_node& node) {
  switch (node.kind) {
    case SLUICE_COMMAND_ALLOCA:
    case SLUICE_COMMAND_LINKED_ALLOCA: return "memory_allocation_node";
    case SLUICE_COMMAND_MAP:
    case SLUICE_COMMAND_UNMAP:
    case SLUICE_COMMAND_COPY: return "memory_transfer_node";
    case SLUICE_COMMAND_RELEASE: return "memory_deallocation_node";
    case SLUICE_COMMAND_EMPTY: return node.memory ? "host_acc_create_buffer_lock_node" : "command_group_node";
    default: return "command_group_node";
  }
}

const char* label_of(const sluice_device* device) { return device ? device->label : "host"; }

class GraphBridge {
 public:
  GraphBridge(const Dispatcher& dispatcher, const sluice_stream& stream)
      : xpti_(dispatcher),
        stream_(xpti_.open_stream(graph_stream_name, stream)),
        graph_(xpti_.make_event("application_graph", {}, xpti::trace_graph_event)) {
    xpti_.notify(stream_, Point::graph_create, nullptr, graph_, nullptr);
  }

  void on_event(const sluice_event& event) {
    switch (event.type) {
      case SLUICE_EVENT_NODE: return on_node(*event.as.node);
      case SLUICE_EVENT_EDGE: return on_edge(*event.as.edge);
      case SLUICE_EVENT_BEGIN: return notify_task(Point::task_begin, event.as.task->command);
      case SLUICE_EVENT_END: return on_end(event.as.task->command);
      case SLUICE_EVENT_WAIT_BEGIN: return on_wait_begin(*event.as.wait);
      case SLUICE_EVENT_WAIT_END: return on_wait_end(*event.as.wait);
      default: return;
    }
  }

  void on_exit() const { xpti_.close_stream(graph_stream_name); }

 private:
  /// An edge from a command that ended longer ago than this is not passed on.
  static constexpr std::size_t ended_commands_kept = 65536;

  static std::vector<XptiEvent>& open_waits() {
    // Never destroyed: the main thread waits in the destructors of static objects.
    thread_local auto* waits = new std::vector<XptiEvent>;
    return *waits;
  }

  static const char* name_of(const sluice_wait& wait) {
    constexpr std::array names{"event.wait", "queue.wait", "host_accessor.wait", "destructor.wait"};
    return names.at(wait.kind);
  }

  void on_node(const sluice_node& node) {
    const char* type = node_type_of(node);
    const XptiEvent event = xpti_.make_event(*node.name ? node.name : type, node.where);
    xpti_.add_text(event, "sycl_device_name", node.device ? node.device->name : "host");
    xpti_.add_text(event, "sycl_device_type", node.device ? node.device->type : "host");
    if (*node.name) xpti_.add_text(event, "kernel_name", node.name);
    if (node.memory != 0) xpti_.add_number<std::size_t>(event, "memory_object", node.memory);
    if (node.bytes != 0) xpti_.add_number(event, "memory_size", node.bytes);
    if (node.from != node.to) {
      xpti_.add_text(event, "copy_from", label_of(node.from));
      xpti_.add_text(event, "copy_to", label_of(node.to));
    }
    {
      const std::scoped_lock lock(mutex_);
      nodes_.emplace(node.command, event);
    }
    xpti_.notify(stream_, Point::node_create, graph_.data, event, type);
  }

  void on_edge(const sluice_edge& edge) {
    const std::uint64_t source = unique_id_of(edge.from);
    if (source == xpti::invalid_uid) return;
    const XptiEvent event = xpti_.make_event("edge", {}, xpti::trace_graph_event);
    event.data->source_id = source;
    event.data->target_id = unique_id_of(edge.to);
    if (edge.cause == SLUICE_EDGE_MEMORY) {
      constexpr std::array modes{"", "read", "write", "read_write", "discard_write"};
      xpti_.add_text(event, "access_mode", modes.at(edge.access));
      xpti_.add_number<std::size_t>(event, "memory_object", edge.memory);
    } else {
      xpti_.add_number<std::size_t>(event, "event", edge.from);
    }
    xpti_.notify(stream_, Point::edge_create, graph_.data, event, nullptr);
    xpti_.release(event);
  }

  void on_end(std::uint64_t command) {
    notify_task(Point::task_end, command);
    const std::scoped_lock lock(mutex_);
    ended_.push_back(command);
    if (ended_.size() <= ended_commands_kept) return;
    xpti_.release(nodes_.extract(ended_.front()).mapped());
    ended_.pop_front();
  }

  void notify_task(Point point, std::uint64_t command) {
    std::unique_lock lock(mutex_);
    const XptiEvent event = nodes_.at(command);
    lock.unlock();
    xpti_.notify(stream_, point, graph_.data, event, nullptr);
  }

  std::uint64_t unique_id_of(std::uint64_t command) {
    const std::scoped_lock lock(mutex_);
    const auto found = nodes_.find(command);
    return found == nodes_.end() ? xpti::invalid_uid : found->second.data->unique_id;
  }

  void on_wait_begin(const sluice_wait& wait) const {
    open_waits().push_back(xpti_.make_event(name_of(wait), wait.where, xpti::trace_graph_event));
    xpti_.notify(stream_, Point::wait_begin, nullptr, open_waits().back(), name_of(wait));
  }

  void on_wait_end(const sluice_wait& wait) const {
    xpti_.notify(stream_, Point::wait_end, nullptr, open_waits().back(), name_of(wait));
    xpti_.release(open_waits().back());
    open_waits().pop_back();
  }

  const Dispatcher& xpti_;
  const xpti::stream_id_t stream_;
  const XptiEvent graph_;
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, XptiEvent> nodes_;
  std::deque<std::uint64_t> ended_;
};

class DebugBridge {
 public:
  DebugBridge(const Dispatcher& dispatcher, const sluice_stream& stream)
      : xpti_(dispatcher), stream_(xpti_.open_stream(debug_stream_name, stream)) {}

  void on_event(const sluice_event& event) const {
    sluice_call call = *event.as.call;
    const bool ends = event.type == SLUICE_EVENT_CALL_END;
    const xpti::function_with_args_t function{.function_id = xpti_.id_of(call.name),
                                              .function_name = call.name,
                                              .args_data = &call,
                                              .ret_data = ends ? &call.result : nullptr,
                                              .user_data = const_cast<sluice_plugin*>(call.plugin)};
    xpti_.notify(stream_, ends ? Point::function_with_args_end : Point::function_with_args_begin, nullptr,
                 {nullptr, call.id}, &function);
  }

  void on_exit() const { xpti_.close_stream(debug_stream_name); }

 private:
  const Dispatcher& xpti_;
  const xpti::stream_id_t stream_;
};

template <class Bridge>
void subscribe(const Dispatcher& dispatcher, const sluice_stream& stream, sluice_subscription& subscription) {
  subscription.user_data = new Bridge(dispatcher, stream);
  subscription.on_event = [](const sluice_event* event, void* bridge) {
    static_cast<Bridge*>(bridge)->on_event(*event);
  };
  subscription.on_exit = [](void* bridge) { static_cast<Bridge*>(bridge)->on_exit(); };
}

const Dispatcher* load_dispatcher() {
  try {
    return new Dispatcher;
  } catch (const std::runtime_error& error) {
    log::warning("ignoring XPTI_TRACE_ENABLE: {}", error.what());
    return nullptr;
  }
}

}  // namespace
}  // namespace sluice::trace

uint32_t sluice_subscribe(const sluice_stream* stream, sluice_subscription* subscription) {
  using namespace sluice::trace;
  static const Dispatcher* const dispatcher = load_dispatcher();
  if (dispatcher && stream->kind == SLUICE_STREAM_GRAPH) {
    subscribe<GraphBridge>(*dispatcher, *stream, *subscription);
  } else if (dispatcher && stream->kind == SLUICE_STREAM_DEBUG) {
    subscribe<DebugBridge>(*dispatcher, *stream, *subscription);
  }
  return SLUICE_SUBSCRIBER_VERSION;
}
