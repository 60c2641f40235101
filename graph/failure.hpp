#pragma once

#include <atomic>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <cstdint>
#include <exception>
#include <mutex>
#include <string>
#include <vector>

namespace sluice::graph {

/// Counts the failures that the program has been told of, so that "submitted after it knew" is a
/// comparison of two numbers.
using Epoch = std::uint32_t;

namespace detail {
extern std::atomic<Epoch> epoch;
}

inline Epoch current_epoch() { return detail::epoch.load(std::memory_order_acquire); }

/// One error, shared by the command that met it and by every command that it stopped.
class Failure : public boost::intrusive_ref_counter<Failure> {
 public:
  /// `culprit` says which command failed, for messages.
  Failure(std::exception_ptr error, std::string culprit)
      : error_(std::move(error)), culprit_(std::move(culprit)) {}

  const std::exception_ptr& error() const { return error_; }
  const std::string& culprit() const { return culprit_; }

  /// Records that the program has been told.
  void acknowledge();
  bool acknowledged_by(Epoch epoch) const {
    return acknowledged_at_.load(std::memory_order_acquire) <= epoch;
  }

  /// True the first time that it is asked for an audience.
  bool is_news_to(std::uint64_t audience);

 private:
  std::exception_ptr error_;
  std::string culprit_;
  std::atomic<Epoch> acknowledged_at_{UINT32_MAX};
  std::mutex mutex_;
  std::vector<std::uint64_t> told_;
};

/// Thrown by work for an error that is to be reported, but stops nothing: a host task's exception.
struct Mishap {
  std::exception_ptr error;
};

using FailureRef = boost::intrusive_ptr<Failure>;

}  // namespace sluice::graph
