#pragma once

#include <memory>
#include <span>
#include <vector>

#include "memory/record.hpp"

/// What a queue knows of command graphs.
namespace sycl::detail {

class command_group;
class queue_impl;

/// A finalized graph.
class replayable {
 public:
  /// Submits the graph behind `dependencies`. Returns a command that ends after all of it.
  virtual sluice::graph::CommandRef replay(queue_impl& queue,
                                           std::span<const sluice::graph::CommandRef> dependencies,
                                           sluice::graph::SourceLocation where) = 0;

 protected:
  ~replayable() = default;
};

/// A modifiable graph, which takes a queue's commands instead of the device.
class recorder {
 public:
  /// Takes a finished command group, whose operation is `subgraph` unless that is null.
  virtual void add(command_group& group, sluice::graph::CommandRef command,
                   std::shared_ptr<replayable> subgraph,
                   std::span<const sluice::graph::CommandRef> dependencies) = 0;

  /// errc::invalid if a graph that is being recorded uses the record: the host would miss those commands.
  static void refuse_host_access(const sluice::memory::Record& record);

 protected:
  ~recorder() = default;

  /// Makes a graph that has got its first node one of alive().
  static void enlist(std::weak_ptr<recorder> graph);
  static std::vector<std::shared_ptr<recorder>> alive();
  /// So many more of the application's queues are recording, or fewer.
  static void count_recording_queues(int change);

 private:
  virtual void refuse_if_recording(const sluice::memory::Record& record) = 0;
};

}  // namespace sycl::detail
