#pragma once

#include <oneapi/tbb/rw_mutex.h>

#include <atomic>
#include <mutex>
#include <shared_mutex>
#include <utility>

namespace sluice {

/// The threads that work on one command. A thread that waits for the command joins its parallel loops here,
/// for if it stole tasks instead, it would also get pieces of other commands.
class Team {
 public:
  class Loop {
   public:
    virtual bool has_work() const = 0;
    /// Returns when nothing is left to begin.
    virtual void take_part() noexcept = 0;

   protected:
    ~Loop() = default;
  };

  /// Makes the calling thread work for a team, or for none.
  class Membership {
   public:
    explicit Membership(Team* team) : outer_(std::exchange(current_, team)) {}
    Membership(const Membership&) = delete;
    ~Membership() { current_ = outer_; }

   private:
    Team* outer_;
  };

  /// Lets others join a loop, unless the team has one on offer already. The destructor waits for them.
  class Offer {
   public:
    Offer(Team* team, Loop& loop) {
      Loop* none = nullptr;
      if (team && team->loop_.compare_exchange_strong(none, &loop)) team_ = team;
    }
    Offer(const Offer&) = delete;
    ~Offer() {
      if (!team_) return;
      const std::lock_guard all_have_left(team_->joined_);
      team_->loop_.store(nullptr);
    }

   private:
    Team* team_ = nullptr;
  };

  /// The calling thread's, or null.
  static Team* current() { return current_; }

  bool offers_loop() {
    return with_loop([](Loop& loop) { return loop.has_work(); });
  }
  void join_loop() {
    with_loop([](Loop& loop) {
      loop.take_part();
      return true;
    });
  }

 private:
  template <class Use>
  bool with_loop(Use use) {
    if (!loop_.load(std::memory_order_relaxed)) return false;
    const std::shared_lock joined(joined_, std::try_to_lock);
    Loop* loop = joined ? loop_.load() : nullptr;
    return loop && use(*loop);
  }

  static inline thread_local Team* current_ = nullptr;

  std::atomic<Loop*> loop_{nullptr};
  tbb::rw_mutex joined_;
};

}  // namespace sluice
