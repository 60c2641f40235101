#pragma once

#include <cstring>
#include <deque>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "journal_file.hpp"

namespace sluice::journal {

/// Turns one thread's events into records, without a lock.
class Writer {
 public:
  Writer(File& file, Chunk& chunk) : file_(file), chunk_(chunk) {}

  void serve_this_thread();
  void record(const sluice_event& event);

 private:
  template <class Record>
  void put(const Record& record, std::string_view tail = "");
  bool start_chunk_again();
  void put_node(const sluice_node& node);
  void put_call_stack(std::uint64_t kernel);

  TextId put_text(std::string_view text);
  /// For the texts that recur, of which a program has only so many.
  TextId id_of(const char* text);
  DeviceId id_of(const sluice_device* device);
  Site site_of(sluice_location where) { return {id_of(where.file), where.line}; }

  File& file_;
  Chunk& chunk_;
  TextId texts_ = 0;
  std::deque<std::string> known_texts_;
  std::unordered_map<std::string_view, TextId> text_ids_;
  std::unordered_set<std::uint64_t> known_kernels_;
  std::vector<const sluice_device*> devices_{nullptr};
};

}  // namespace sluice::journal
