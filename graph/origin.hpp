#pragma once

#include <memory>
#include <vector>

#include "graph/failure.hpp"
#include "graph/observer.hpp"

namespace sluice::graph {

/// Where the failures of one queue's commands go.
class Mailbox {
 public:
  virtual ~Mailbox() = default;

  /// Called once for each command that failed or was skipped, before it ends.
  virtual void post(const FailureRef& failure, Outcome outcome) = 0;
  virtual void post(const Mishap& mishap) = 0;
  /// For an error that no command had, from a thread that may run the application's code.
  virtual void report(std::exception_ptr error) = 0;

  /// One of this queue's commands has been given an edge from one of `other`'s.
  virtual void depends_on(Mailbox& other) = 0;
};

/// A command's link to its queue's mailbox. A queue has one for each submitting thread, so that threads
/// do not contend for a reference count.
class alignas(64) Origin : public boost::intrusive_ref_counter<Origin> {
 public:
  using Markers = std::vector<std::shared_ptr<backend::Marker>>;

  explicit Origin(std::shared_ptr<Mailbox> mailbox, Markers adopted = {})
      : mailbox_(std::move(mailbox)), adopted_(std::move(adopted)) {}

  Mailbox& mailbox() const { return *mailbox_; }
  /// For a command that came from no queue: the application's native events that it stands for.
  const Markers& adopted_markers() const { return adopted_; }

 private:
  std::shared_ptr<Mailbox> mailbox_;
  Markers adopted_;
};

using OriginRef = boost::intrusive_ptr<Origin>;

}  // namespace sluice::graph
