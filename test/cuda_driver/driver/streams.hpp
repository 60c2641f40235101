#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "machine.hpp"

namespace cuda_test_driver {

/// Runs with the driver's lock, and gives it up for whatever takes long. It is skipped once the context has
/// faulted.
using Operation = std::function<void()>;

class Unlocked {
 public:
  Unlocked() { state_mutex().unlock(); }
  Unlocked(const Unlocked&) = delete;
  ~Unlocked() { state_mutex().lock(); }
};

/// Has a thread for as long as it has work.
struct Stream : Object, std::enable_shared_from_this<Stream> {
  void enqueue(Operation operation);
  /// Refuses if the context has faulted, and spoils a capture.
  void synchronize();
  void refuse_if_capturing();

  std::shared_ptr<Context> context;
  std::deque<Operation> waiting;
  std::size_t enqueued = 0;
  std::size_t completed = 0;
  std::optional<std::vector<Operation>> captured;
  bool capture_is_spoiled = false;
};

/// Also takes the handles of the current context's default stream.
std::shared_ptr<Stream> get_stream(CUstream handle);

}  // namespace cuda_test_driver
