#pragma once

#include <span>
#include <vector>

#include "memory/pending_set.hpp"

namespace sluice::memory {

/// Collects what has to wait until the submitting thread holds no lock: the commands to arm, and the
/// references to drop. Its destructor does both, so it is declared before any lock is taken.
class Submission {
 public:
  Submission(graph::Origin* origin, graph::SourceLocation where) : origin_(origin), where_(where) {}
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;

  ~Submission() {
    for (const Room& room : rooms_) order_after_room(room);
    for (const ReplacedReader& replaced : replaced_readers_) keep_interest_unless_followed(replaced);
    // Before arming, so that a device sees that nobody watches a replaced writer any more.
    unwatched_.clear();
    replaced_readers_.clear();
    for (graph::NodeRef& command : to_arm_) graph::Command::arm(std::move(command));
  }

  /// A command of the runtime's own, on behalf of this submission.
  graph::CommandRef create(graph::CommandKind kind) { return graph::Command::create(kind, where_, origin_); }

  /// Announces a command that has its work and route, and arms it at the end.
  void enter(graph::Command& command) {
    command.announce();
    to_arm_.emplace_back(command);
  }

  std::span<const graph::NodeRef> entered() const { return {to_arm_.data(), to_arm_.size()}; }

  PendingSet::Dropped& dropped() { return dropped_; }
  void replace(graph::CommandRef& holder, graph::CommandRef successor) {
    if (holder) unwatched_.push_back(std::move(holder));
    holder = std::move(successor);
  }
  void replace(graph::OriginRef& holder, graph::Origin& successor) {
    origins_.push_back(std::exchange(holder, &successor));
  }
  /// For a buffer's newest reader on a device, when `successor` reads it too.
  void replace_reader(graph::CommandRef& holder, graph::Command& successor) {
    if (holder.get() == &successor) return;
    if (holder) replaced_readers_.push_back({std::move(holder), &successor});
    holder = graph::CommandRef(successor);
  }

  /// Orders an alloca after the commands that make room for it, once its user has all its edges.
  void await_room(graph::Command& alloca_command, graph::MemoryId memory,
                  std::vector<graph::NodeRef> earlier) {
    rooms_.push_back({&alloca_command, memory, std::move(earlier), nullptr});
  }
  /// Names the user of the allocas that have none yet.
  void set_user_of_rooms(graph::Command& user) {
    for (auto room = rooms_.rbegin(); room != rooms_.rend() && !room->user; ++room) room->user = &user;
  }

 private:
  struct Room {
    graph::Command* alloca_command;
    graph::MemoryId memory;
    std::vector<graph::NodeRef> earlier;
    graph::Command* user;
  };
  struct ReplacedReader {
    graph::CommandRef reader;
    graph::Command* by;
  };

  static void order_after_room(const Room& room);
  static void keep_interest_unless_followed(const ReplacedReader& replaced);

  graph::Origin* origin_;
  graph::SourceLocation where_;
  boost::container::small_vector<graph::NodeRef, 8> to_arm_;
  boost::container::small_vector<graph::CommandRef, 8> unwatched_;
  PendingSet::Dropped dropped_;
  boost::container::small_vector<graph::OriginRef, 4> origins_;
  boost::container::small_vector<ReplacedReader, 4> replaced_readers_;
  std::vector<Room> rooms_;
};

}  // namespace sluice::memory
