#pragma once

#include "core/queue/command_group.hpp"
#include "core/queue/device_work.hpp"

/// The copies and fills that the application asks for.
namespace sycl::detail {

/// One side of a copy or a fill: a box of bytes, counted from an address or from a memory object's start.
class endpoint {
 public:
  endpoint(const context_impl& context, const void* pointer, std::size_t bytes);
  endpoint(const context_impl& context, const void* pointer, const sluice::memory::Box& box);
  endpoint(sluice::backend::MemoryAddress address, std::size_t bytes);
  explicit endpoint(const sluice::memory::Requirement& requirement);

  const sluice::memory::Box& box() const { return box_; }
  bool on_device() const;
  /// Null for an accessor.
  const void* pointer() const;
  bool is_pageable() const { return !record_ && std::holds_alternative<sluice::backend::HostAddress>(base_); }
  /// Only once the command is ready, when its memory exists.
  sluice::backend::Address at(std::size_t offset) const;
  void describe(sluice::graph::Description& description) const;

 private:
  sluice::backend::Address base_;
  const sluice::memory::Record* record_ = nullptr;
  const sluice::memory::Allocation* allocation_ = nullptr;
  sluice::memory::Box box_;
};

class copy_work final : public device_work {
 public:
  /// Copies all of `from` to the start of `to`. `owner` keeps the application's side alive.
  copy_work(const device_impl& device, const endpoint& from, const endpoint& to,
            std::shared_ptr<const void> owner)
      : device_work(device), from_(from), to_(to), owner_(std::move(owner)) {}

  sluice::graph::Traffic traffic() const;
  bool may_block(const sluice::backend::Stream& stream) const override;
  bool is_brief() const override;
  void describe(sluice::graph::Description& description) const override;

 private:
  void enqueue(sluice::backend::Stream& stream) override;

  endpoint from_;
  endpoint to_;
  std::shared_ptr<const void> owner_;
};

class fill_work final : public device_work {
 public:
  fill_work(const device_impl& device, const endpoint& to, std::span<const std::byte> pattern)
      : device_work(device), to_(to), pattern_(pattern.begin(), pattern.end()) {}

  bool sets_bytes() const { return pattern_.size() == 1; }
  void describe(sluice::graph::Description& description) const override;

 private:
  void enqueue(sluice::backend::Stream& stream) override;

  endpoint to_;
  boost::container::small_vector<std::byte, 16> pattern_;
};

class prefetch_work final : public device_work {
 public:
  prefetch_work(const device_impl& device, const void* pointer, std::size_t bytes)
      : device_work(device), pointer_(pointer), bytes_(bytes) {}

  void describe(sluice::graph::Description& description) const override;

 private:
  void enqueue(sluice::backend::Stream& stream) override { stream.prefetch(pointer_, bytes_); }

  const void* pointer_;
  std::size_t bytes_;
};

}  // namespace sycl::detail
