#include "graph/observer.hpp"

namespace sluice::graph {

std::atomic<Observer*> detail::installed_observer{nullptr};

std::string_view name_of(CommandKind kind) {
  switch (kind) {
    case CommandKind::alloca_: return "alloca";
    case CommandKind::linked_alloca: return "linked alloca";
    case CommandKind::map: return "map";
    case CommandKind::unmap: return "unmap";
    case CommandKind::copy: return "copy";
    case CommandKind::fill: return "fill";
    case CommandKind::kernel: return "kernel";
    case CommandKind::empty: return "empty";
    case CommandKind::host_task: return "host_task";
    case CommandKind::release: break;
  }
  return "release";
}

}  // namespace sluice::graph
