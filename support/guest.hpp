#pragma once

namespace sluice {

/// A thread that is in an arena for a purpose of its own. TBB may offer it any task, so the runtime's tasks
/// ask whether it wants to leave, and if so leave their work to the others.
class Guest {
 public:
  /// The calling thread's, or null.
  static Guest*& current() {
    static thread_local Guest* guest = nullptr;
    return guest;
  }

  virtual bool wants_to_leave() const = 0;

 protected:
  ~Guest() = default;
};

}  // namespace sluice
