#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include <sycl/ext/oneapi/experimental/async_alloc/memory_pool.hpp>

#include "core/pool/free_list.hpp"

namespace sycl::detail {

/// Hands out blocks of chunks, which it allocates as it needs them. Safe from any thread.
class memory_pool_impl : public std::enable_shared_from_this<memory_pool_impl> {
 public:
  /// What every block's size is a multiple of, and its start too unless the memory is the application's.
  static constexpr std::size_t granule = 256;

  memory_pool_impl(usm_place place, usm::alloc kind, pool_settings settings);
  /// Around one chunk of the application's.
  memory_pool_impl(usm_place place, usm::alloc kind, pool_settings settings, const pool_block& given);
  memory_pool_impl(const memory_pool_impl&) = delete;
  memory_pool_impl& operator=(const memory_pool_impl&) = delete;
  ~memory_pool_impl();

  static std::shared_ptr<memory_pool_impl> default_for(const usm_place& place, usm::alloc kind);

  const usm_place& place() const { return place_; }
  usm::alloc kind() const { return kind_; }
  bool zeroes() const { return settings_.zeroes; }

  struct usage {
    std::size_t threshold;
    std::size_t reserved;
    std::size_t used;
  };
  usage current_usage() const;
  void increase_threshold_to(std::size_t bytes);

  /// Nothing if the pool or the device is full. The size is not zero.
  std::optional<pool_block> allocate(std::size_t bytes, const free_list::follows& may_reuse);
  void begin_free(const pool_block& block, const pending_free& by);
  void end_free(const pool_block& block, const pending_free& by);

 private:
  /// Takes idle chunks out until at most so much is reserved.
  std::vector<std::byte*> shrink_to(std::size_t bytes);
  void release(const std::vector<std::byte*>& chunks) const;
  std::optional<pool_block> grow(std::size_t bytes, std::unique_lock<std::mutex>& lock);

  const usm_place place_;
  const usm::alloc kind_;
  const bool owns_chunks_ = true;

  mutable std::mutex mutex_;
  pool_settings settings_;
  /// With their sizes.
  std::map<std::byte*, std::size_t> chunks_;
  /// Has every chunk that is wholly idle.
  std::set<std::byte*> perhaps_idle_;
  std::size_t reserved_ = 0;
  free_list free_;
  bool is_default_ = false;
  /// A default pool that has a threshold must remember it, though nobody has a copy.
  std::shared_ptr<memory_pool_impl> kept_for_ever_;
};

}  // namespace sycl::detail
