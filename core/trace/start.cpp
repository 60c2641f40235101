#include <cstdlib>

#include <sycl/ext/sluice/dump.hpp>

#include "core/runtime/runtime.hpp"
#include "core/trace/call_streams.hpp"
#include "core/trace/dumper.hpp"
#include "core/trace/graph_streams.hpp"
#include "core/trace/list.hpp"
#include "core/trace/observer_pair.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"

namespace sluice::trace {
namespace {

struct Watchers {
  Subscribers subscribers;
  GraphStreams graph_streams{subscribers};
  CallStreams call_streams{subscribers};
  std::optional<Dumper> dumper;
  std::optional<ObserverPair> both;
};

Watchers& watchers() {
  static auto& instance = *new Watchers;
  return instance;
}

void load_subscribers(Subscribers& subscribers) {
  for (const std::string& library : split_list(environment_text("SLUICE_SUBSCRIBERS").value_or(""), ",:")) {
    subscribers.load(library);
  }
  if (!environment_flag("XPTI_TRACE_ENABLE")) return;
  const std::filesystem::path bridge = plugin_directory() / "libsluice-xpti.so";
  if (std::error_code error; std::filesystem::exists(bridge, error)) {
    subscribers.load(bridge.string());
  } else {
    log::warning("ignoring XPTI_TRACE_ENABLE: this Sluice was built without XPTI's headers");
  }
}

void at_exit() {
  if (auto& dumper = watchers().dumper) dumper->at_exit();
  watchers().subscribers.announce_exit();
}

/// Installs the observers that the environment asks for, if any: graph dumps and subscribers.
void start() {
  auto& [subscribers, graph_streams, call_streams, dumper, both] = watchers();
  DumpMoments moments = parse_dump_moments(environment_text("SYCL_PRINT_EXECUTION_GRAPH").value_or(""));
  if (!moments.empty()) dumper.emplace(std::move(moments));
  load_subscribers(subscribers);

  if (subscribers.want(SLUICE_STREAM_GRAPH) || subscribers.want(SLUICE_STREAM_MEMORY)) {
    graph::Observer* streams = &graph_streams;
    graph::set_observer(dumper ? &both.emplace(*dumper, *streams) : streams);
  } else if (dumper) {
    graph::set_observer(&*dumper);
  }
  if (subscribers.want(SLUICE_STREAM_CALLS) || subscribers.want(SLUICE_STREAM_DEBUG)) {
    backend::set_call_observer(&call_streams);
  }
  // Registered after the subscribers were loaded, so it runs before their static objects die.
  std::atexit(at_exit);
}

[[gnu::constructor]] void start_with_the_runtime() { call_at_start(start); }

}  // namespace
}  // namespace sluice::trace

std::string sycl::ext::sluice::dump_graph(const std::string& path) {
  using namespace ::sluice::trace;
  if (const auto& dumper = watchers().dumper) return write_dump(dumper->picture(), "on_demand", path);
  History unfinished(dump_bound());
  ::sluice::replay_unfinished(unfinished);
  return write_dump(unfinished.picture(), "on_demand", path);
}
