#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>

namespace sluice::graph {
class Command;
class Mailbox;
}  // namespace sluice::graph

namespace sycl::detail {

/// Part or all of a chunk, which is one USM allocation.
struct pool_block {
  std::byte* chunk = nullptr;
  std::byte* begin = nullptr;
  std::size_t bytes = 0;

  std::byte* end() const { return begin + bytes; }
};

/// A command that frees a block and has yet to end. The pointers are only compared.
struct pending_free {
  const sluice::graph::Command* command = nullptr;
  /// Its queue's, if that is in order.
  const sluice::graph::Mailbox* in_order_on = nullptr;
};

/// The parts of a pool that are not allocated: idle, or being freed by a command. Not thread-safe.
class free_list {
 public:
  /// Whether the command that is to get a block runs after this one.
  using follows = std::function<bool(const pending_free&)>;

  std::size_t idle_bytes() const { return idle_bytes_; }

  void add_idle(const pool_block& block);
  /// `by` stays where it is until settle().
  void add_pending(const pool_block& block, const pending_free& by);
  /// Makes idle what is left of a pending block.
  void settle(const pool_block& block, const pending_free& by);

  /// The lowest block of this size that is made of idle parts and of those that `may_reuse` accepts, among
  /// the first `most_parts`.
  std::optional<pool_block> take(std::size_t bytes, const follows& may_reuse, std::size_t most_parts);
  /// Takes exactly this block, if it is idle and its neighbours are not.
  bool take_if_idle(const pool_block& block);

 private:
  struct part {
    pool_block block;
    /// Null if it is idle.
    const pending_free* pending;
  };
  using parts = std::map<std::byte*, part, std::less<>>;

  parts::iterator erase(parts::iterator gone);

  /// Idle parts of one chunk never touch.
  parts parts_;
  std::size_t idle_bytes_ = 0;
};

}  // namespace sycl::detail
