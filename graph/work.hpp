#pragma once

#include <string>

#include "graph/observer.hpp"

namespace sluice::graph {

/// CommandFacts that own their name.
struct Description {
  CommandFacts facts;
  std::string name;
  /// The memory object, as a person would name it.
  std::string subject;
  /// The name that the user gave it, if any.
  std::string memory_name;
};

/// What a command does. It is destroyed, under no lock, just before its command ends.
class Work {
 public:
  Work() = default;
  Work(const Work&) = delete;
  Work& operator=(const Work&) = delete;
  virtual ~Work() = default;

  /// A device command enqueues on `stream`; all others get null. Throwing fails the command.
  virtual void run(backend::Stream* stream) = 0;

  /// For a device command, once the device has done what run enqueued. Throwing fails the command.
  virtual void check_result() {}

  /// Whether run may keep its thread waiting. Asked of device commands only.
  virtual bool may_block(const backend::Stream&) const { return false; }

  /// Whether that wait takes only microseconds on a stream that has nothing else to do.
  virtual bool is_brief() const { return false; }

  /// Before the work is run on a stream that only records it: does on `stream` what must happen just once.
  virtual void prepare_for_recording(backend::Stream& /*stream*/) {}

  /// Adds to the kind and the location. May be called from another thread while the work runs.
  virtual void describe(Description&) const {}

  /// For a host accessor: the thread_number() of the thread that made it. Otherwise zero.
  virtual unsigned holder() const { return 0; }
};

}  // namespace sluice::graph
