#pragma once

#include <cstddef>

namespace sluice::graph {

class Command;

/// Recycles nodes, because making one allocates and takes the flow graph's global lock. Each thread has a
/// cache, and trades whole batches with a bounded depot.
class NodePool {
 public:
  static Command& take();
  static void give_back(Command& command);

 private:
  struct Batch {
    Command* first = nullptr;
    std::size_t size = 0;
  };
  struct Cache;
  class Depot;
};

}  // namespace sluice::graph
