#pragma once

namespace sluice {

/// A thread that works for the runtime only while it waits for something of its own. Work that is split
/// into pieces asks between them whether the thread should go home, and leaves the rest to the others.
class Guest {
 public:
  /// The calling thread's, or null on the runtime's own threads and TBB's workers.
  static Guest*& current() {
    static thread_local Guest* guest = nullptr;
    return guest;
  }

  virtual bool wants_to_leave() const = 0;

 protected:
  ~Guest() = default;
};

}  // namespace sluice
