#pragma once

#include <sycl/ext/sluice/subscriber.h>

#include <atomic>
#include <string>

#include "journal.hpp"

namespace sluice::journal {

/// The process's journal. It stays open and mapped until the process ends.
class File {
 public:
  /// Throws std::system_error.
  File(const std::string& folder, std::uint64_t limit_bytes, const sluice_stream& stream);
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  bool recording() const { return recording_.load(std::memory_order_relaxed); }
  /// For the child of a fork, which shares the parent's mappings.
  void abandon() { recording_ = false; }

  // These two stop the recording when they fail.
  Chunk* map_new_chunk();
  bool append_copy(const Chunk& chunk);

 private:
  /// Returns the chunk's offset, or zero.
  std::uint64_t append(const Chunk& chunk);
  void stop(Stop why, const std::string& message);

  const std::uint64_t limit_bytes_;
  int descriptor_ = -1;
  Header* header_ = nullptr;
  std::atomic<std::uint64_t> size_{chunk_bytes};
  std::atomic<std::uint32_t> writers_{0};
  std::atomic<bool> recording_{true};
};

}  // namespace sluice::journal
