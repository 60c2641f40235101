#pragma once

#include <sycl/ext/sluice/subscriber.h>

#include <array>
#include <atomic>
#include <string>
#include <vector>

namespace sluice::trace {

/// The loaded subscriber libraries, and what each asked for. All are added before the first event.
class Subscribers {
 public:
  using Subscribe = decltype(sluice_subscribe);

  /// A library that does not load, or is no subscriber of this version, gets one warning.
  void load(const std::string& library);
  void add(Subscribe& subscribe, const std::string& name);

  bool want(sluice_stream_kind stream) const { return !streams_[stream].empty(); }

  void publish(sluice_stream_kind stream, const sluice_event& event) const {
    const bool exited = exited_.load(std::memory_order_relaxed);
    for (const sluice_subscription& subscription : streams_[stream]) {
      if (!exited || subscription.events_after_exit) subscription.on_event(&event, subscription.user_data);
    }
  }

  void announce_exit();

 private:
  std::array<std::vector<sluice_subscription>, SLUICE_STREAM_DEBUG + 1> streams_;
  std::vector<sluice_subscription> awaiting_exit_;
  std::vector<Subscribe*> added_;
  std::atomic<bool> exited_{false};
};

}  // namespace sluice::trace
