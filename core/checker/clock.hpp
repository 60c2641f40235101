#pragma once

#include <cstdint>
#include <vector>

namespace sluice::check {

/// Numbers tasks in the order in which they begin: a kernel, a copy, or a stretch of host code.
using TaskNumber = std::uint64_t;

/// Tasks that began this many before the latest count as being before everything.
inline constexpr TaskNumber remembered_tasks = 16384;

/// The tasks that are known to be before some point of the program.
class Clock {
 public:
  bool has(TaskNumber task) const;
  TaskNumber first_missing() const;

  void add(TaskNumber task);
  void add_all_below(TaskNumber end);
  void join(const Clock& other);

 private:
  void drop_words_below(std::uint64_t word);
  void drop_full_words();

  /// A bit for each task. The words before the first are full.
  std::uint64_t first_word_ = 0;
  std::vector<std::uint64_t> words_;
};

}  // namespace sluice::check
