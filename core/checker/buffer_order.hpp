#pragma once

#include <vector>

#include "core/checker/strand.hpp"

namespace sluice::check {

/// The order that accessors give the commands on one memory object. The graph's own edges would not do, since
/// it makes none from commands that happen to have ended.
class BufferOrder {
 public:
  /// Has the command follow those whose accessors conflict with this one.
  void precede(Strand& command, Range extent, bool writes) const;
  void add(const StrandRef& command, Range extent, bool writes);
  /// For a thread that has waited for all of them.
  void teach(Strand& waiter) const;

 private:
  /// Of the buffer or of one sub-buffer.
  struct Uses {
    Range extent;
    Frontier writer = {};
    Frontier readers = {};
  };

  std::vector<Uses> uses_;
  /// Those with an empty extent, which only the destructor follows.
  Frontier others_;
};

}  // namespace sluice::check
