#pragma once

#include <cstddef>
#include <map>
#include <mutex>

namespace test_driver {

struct Allocation;

/// Address space that allocations are cut from. A device's can be touched only while one of that device's
/// commands runs: at any other time, a host thread that follows a device pointer crashes.
class Arena {
 public:
  enum class Side { host, device };

  /// Makes the memory usable for as long as it lives.
  class Exposure {
   public:
    explicit Exposure(Arena& arena);
    Exposure(const Exposure&) = delete;
    ~Exposure();

   private:
    Arena& arena_;
  };

  explicit Arena(Side side);

  std::size_t capacity() const { return capacity_; }
  bool spans(const void* pointer) const;
  /// The live allocation that holds the pointer or ends at it, or null.
  Allocation* find(const void* pointer) const;

  const std::map<const std::byte*, Allocation*>& allocations() const { return allocations_; }

  /// Finds room, which starts out as garbage. Addresses are reused as late as possible.
  std::byte* reserve(std::size_t bytes, std::size_t alignment);
  void add(Allocation& allocation);
  void remove(const Allocation& allocation);

 private:
  Side side_;
  std::size_t capacity_;
  std::size_t used_ = 0;
  std::byte* base_;
  std::byte* next_;
  std::map<const std::byte*, Allocation*> allocations_;

  std::mutex exposure_mutex_;
  int exposures_ = 0;
};

}  // namespace test_driver
