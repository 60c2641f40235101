#pragma once

#include <memory>

#include "graph/failure.hpp"
#include "graph/observer.hpp"

namespace sluice::graph {

/// Where the failures of one queue's commands go.
class Mailbox {
 public:
  virtual ~Mailbox() = default;

  /// Called once for each command that failed or was skipped, before it ends.
  virtual void post(const FailureRef& failure, Outcome outcome) = 0;
};

/// A command's link to its queue's mailbox. A queue has one for each submitting thread, so that threads
/// do not contend for a reference count.
class alignas(64) Origin : public Counted<Origin> {
 public:
  explicit Origin(std::shared_ptr<Mailbox> mailbox) : mailbox_(std::move(mailbox)) {}

  Mailbox& mailbox() const { return *mailbox_; }

 private:
  std::shared_ptr<Mailbox> mailbox_;
};

using OriginRef = boost::intrusive_ptr<Origin>;

}  // namespace sluice::graph
