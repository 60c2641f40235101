#include "core/checker/clock.hpp"

#include <algorithm>
#include <bit>

namespace sluice::check {

bool Clock::has(TaskNumber task) const {
  if (task / 64 < first_word_) return true;
  const std::uint64_t word = task / 64 - first_word_;
  return word < words_.size() && (words_[word] >> task % 64 & 1) != 0;
}

TaskNumber Clock::first_missing() const {
  return 64 * first_word_ + (words_.empty() ? 0 : static_cast<TaskNumber>(std::countr_one(words_.front())));
}

void Clock::add(TaskNumber task) {
  if (task > remembered_tasks) drop_words_below((task - remembered_tasks) / 64);
  if (has(task)) return;
  const std::uint64_t word = task / 64 - first_word_;
  if (word >= words_.size()) words_.resize(word + 1);
  words_[word] |= std::uint64_t{1} << task % 64;
  drop_full_words();
}

void Clock::add_all_below(TaskNumber end) {
  drop_words_below(end / 64);
  for (TaskNumber task = end / 64 * 64; task != end; ++task) add(task);
}

void Clock::join(const Clock& other) {
  drop_words_below(other.first_word_);
  const std::uint64_t skipped = first_word_ - other.first_word_;
  if (other.words_.size() > skipped + words_.size()) words_.resize(other.words_.size() - skipped);
  for (std::uint64_t word = skipped; word < other.words_.size(); ++word)
    words_[word - skipped] |= other.words_[word];
  drop_full_words();
}

void Clock::drop_words_below(std::uint64_t word) {
  if (word <= first_word_) return;
  const auto dropped =
      static_cast<std::ptrdiff_t>(std::min<std::uint64_t>(word - first_word_, words_.size()));
  words_.erase(words_.begin(), words_.begin() + dropped);
  first_word_ = word;
}

void Clock::drop_full_words() {
  const auto partial = std::ranges::find_if(words_, [](std::uint64_t word) { return word != UINT64_MAX; });
  drop_words_below(first_word_ + static_cast<std::uint64_t>(partial - words_.begin()));
}

}  // namespace sluice::check
