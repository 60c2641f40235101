#include "core/checker/pacer.hpp"

namespace sluice::check {
namespace {

constexpr std::chrono::milliseconds least_patience{2};
/// For a command that is about to get a thread, on a busy machine.
constexpr std::chrono::milliseconds patience_with_idleness{2000};

}  // namespace

Pacer::Running::Running(Pacer& pacer, const Cursor& cursor) : pacer_(pacer), cursor_(cursor) {
  const Lock lock;
  pacer_.running_.push_back(&cursor_);
}

Pacer::Running::~Running() {
  const Lock lock;
  pacer_.running_.erase(std::ranges::find(pacer_.running_, &cursor_));
  ++pacer_.ended_;
}

std::uint64_t Pacer::progress() const {
  std::uint64_t sum = ended_ + (std::uint64_t{running_.size()} << 32);
  for (const Cursor* cursor : running_) sum += cursor->own;
  return sum;
}

void Pacer::wait_for(Strand& command) {
  using Time = std::chrono::steady_clock;
  Lock lock;
  std::uint64_t seen = progress();
  Time::time_point last_change = Time::now();
  while (command.progress != Strand::Progress::ended && !command.is_stalled) {
    lock.wait_for(patience_);
    const bool is_transfer =
        command.name->kind == graph::CommandKind::copy || command.name->kind == graph::CommandKind::fill;
    const std::uint64_t before = std::exchange(seen, progress());
    if (seen != before || (is_transfer && command.progress == Strand::Progress::running)) {
      last_change = Time::now();
    } else if (Time::now() - last_change >= (running_.empty() ? patience_with_idleness : patience_)) {
      command.is_stalled = true;
      patience_ = std::max(least_patience, patience_ / 2);
    }
  }
}

}  // namespace sluice::check
