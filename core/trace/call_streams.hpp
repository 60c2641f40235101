#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "backends/calls.hpp"
#include "core/trace/subscribers.hpp"

namespace sluice::trace {

/// Feeds the subscribers' calls stream and debug stream.
class CallStreams final : public backend::CallObserver {
 public:
  explicit CallStreams(const Subscribers& subscribers) : subscribers_(subscribers) {}

  void before(const backend::Call& call) override;
  void after(const backend::Call& call, const backend::CallOutcome& outcome) noexcept override;

 private:
  /// What the calls that move a memory's content do not say again.
  struct HostSide {
    const void* linked_to = nullptr;
    std::size_t image_bytes = 0;
  };

  void publish(sluice_event_type type, const backend::Call& call, const backend::CallOutcome& outcome);
  void note_host_side(const backend::Call& call, const backend::Memory* made);
  std::optional<sluice_transfer> transfer_of(const backend::Call& call);

  const Subscribers& subscribers_;
  std::atomic<std::uint64_t> calls_{0};
  std::mutex mutex_;
  /// An entry outlasts its memory, until the address is used for another.
  std::unordered_map<const backend::Memory*, HostSide> host_sides_;
};

}  // namespace sluice::trace
