#pragma once

#include <span>
#include <stdexcept>

#include "graph/command.hpp"

namespace sluice::graph {

/// Thrown under SYCL_THROW_ON_BLOCK by a wait on work that a host accessor holds up.
class BlockedWait : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct WaitRequest {
  WaitKind kind = WaitKind::event;
  SourceLocation where;
  Port port = Port::ended;
};

/// Returns once each command, all armed, has reached the port. Meanwhile the thread runs commands that it
/// needs, or waits on their device. A destructor's wait logs a blockage where the others throw.
void wait(std::span<const NodeRef> commands, const WaitRequest& request);
void wait(Command& command, const WaitRequest& request);

/// The same without diagnosis or tracing, for the runtime's own waits.
void wait_quietly(Command& command, Port port = Port::ended);

bool throws_on_block();

/// The work of a host accessor's node. While it is granted, its thread's waits are checked against it.
class AccessorHold : public Work {
 public:
  AccessorHold();
  ~AccessorHold() override;

  void run(backend::Stream*) final;
  unsigned holder() const final { return holder_; }

 private:
  unsigned holder_;
  bool granted_ = false;
};

}  // namespace sluice::graph
