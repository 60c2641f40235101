#pragma once

#include <optional>

#include "core/checker/cursor.hpp"
#include "core/checker/kernel_run.hpp"
#include "core/checker/race_finder.hpp"

namespace sluice::check {

/// The checker's side of one thread: whose code it runs, and what it has learned about addresses.
class Thread final : public Cursor {
 public:
  /// Makes the thread run a command, or a kernel of that command.
  class Role {
   public:
    Role(Thread& thread, Strand& command, KernelRun* kernel = nullptr);
    Role(const Role&) = delete;
    ~Role();

   private:
    Thread& thread_;
    Strand* outer_strand_;
    KernelRun* outer_kernel_;
    Site* outer_caller_;
  };

  /// Until a thread needs more, its cursor is one that settles nothing.
  static Cursor& cursor() { return *cursor_; }
  static Thread& current() { return cursor_ != &no_cursor_ ? static_cast<Thread&>(*cursor_) : make(); }

  /// Null while it runs host code.
  KernelRun* kernel() const { return kernel_; }
  /// The command that it runs, or else the thread's own.
  Strand& strand() const { return *strand_; }
  /// The strand on which its accesses lie. Needs the Lock.
  Strand& acting();
  Range stack() const { return stack_; }

  void check(Address address, std::size_t bytes, Operation operation, Site& site);
  /// For one side of a copy or a fill.
  void check_transfer(Range range, Operation operation);
  /// The program is about to free ordinary host memory.
  void check_deallocation(Address address);
  /// Needs the Lock.
  void check_free(Region& region, Mark free);

  void note_stray_subscript(Range element, std::size_t index, std::size_t range);
  void pass_fence();
  /// The thread is about to do something by which another may learn how far it has got, or it how far another
  /// has.
  void may_synchronize() {
    may_have_joined_ = true;
    if (strand_ != &Strand::host() && !strand_->is_merged()) merge_with_host();
  }

 private:
  /// A subscript beyond its range, which is a fault if the very next access is to its element.
  struct Stray {
    Range element;
    std::size_t index;
    std::size_t range;
    Line line;
    Mark work_item;
    /// How many more accesses to unfollowed memory may come first.
    int patience;
  };

  Thread();
  ~Thread();
  static Thread& make();

  void take_role(Strand& strand, KernelRun* kernel);
  const std::atomic<Epoch>& real_epoch() const { return kernel_ ? kernel_->epoch() : host_epoch; }
  void merge_with_host();
  bool is_stray(const Access& access);
  void forget_stray();
  Window window_for(const Access& access, const Site& site);

  static inline constinit Cursor no_cursor_;
  static inline constinit thread_local Cursor* cursor_ = &no_cursor_;

  StrandRef own_strand_;
  Strand* strand_;
  KernelRun* kernel_ = nullptr;
  Range stack_;
  bool may_have_joined_ = false;
  std::optional<Stray> stray_;
  RaceFinder races_;
  std::array<Window, 256> by_page_{};
};

}  // namespace sluice::check
