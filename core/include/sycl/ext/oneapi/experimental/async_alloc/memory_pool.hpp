#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/usm.hpp>

// The memory pools of sycl_ext_oneapi_async_memory_alloc.

namespace sycl::ext::oneapi::experimental {

namespace property::memory_pool {

/// How much the pool keeps for later when it is not in use.
struct initial_threshold : sycl::detail::key_of_property {
  initial_threshold(std::size_t bytes) : value(bytes) {}
  std::size_t value;
};
struct maximum_size : sycl::detail::key_of_property {
  maximum_size(std::size_t bytes) : value(bytes) {}
  std::size_t value;
};
struct zero_init : sycl::detail::key_of_property {};
/// The application's promise that no kernel writes to the memory. No driver takes it.
struct read_only : sycl::detail::key_of_property {};

using initial_threshold_key = initial_threshold;
using maximum_size_key = maximum_size;
using zero_init_key = zero_init;
using read_only_key = read_only;

}  // namespace property::memory_pool

// DPC++ has these three here.
using property::memory_pool::initial_threshold;
using property::memory_pool::initial_threshold_key;
using property::memory_pool::maximum_size;
using property::memory_pool::maximum_size_key;
using property::memory_pool::zero_init;
using property::memory_pool::zero_init_key;

}  // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

class memory_pool_impl;

struct pool_settings {
  pool_settings() = default;
  template <typename Properties>
  explicit pool_settings([[maybe_unused]] const Properties& props) {
    namespace keys = ext::oneapi::experimental::property::memory_pool;
    if constexpr (Properties::template has_property<keys::initial_threshold>())
      threshold = props.template get_property<keys::initial_threshold>().value;
    if constexpr (Properties::template has_property<keys::maximum_size>())
      maximum = props.template get_property<keys::maximum_size>().value;
    zeroes = Properties::template has_property<keys::zero_init>();
  }

  std::size_t threshold = 0;
  std::size_t maximum = SIZE_MAX;
  bool zeroes = false;
};

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

/// Safe from any thread. It lasts until its last copy is gone and its last allocation has been freed.
class memory_pool : public sycl::detail::shared_handle<memory_pool, sycl::detail::memory_pool_impl> {
  using settings = sycl::detail::pool_settings;

 public:
  /// For host memory.
  template <typename Properties = empty_properties_t>
  memory_pool(const context& ctx, usm::alloc kind, Properties props = {})
      : memory_pool(ctx, kind, settings(props)) {}
  /// For device or shared memory.
  template <typename Properties = empty_properties_t>
  memory_pool(const context& ctx, const device& dev, usm::alloc kind, Properties props = {})
      : memory_pool(ctx, dev, kind, settings(props)) {}
  template <typename Properties = empty_properties_t>
  memory_pool(const queue& q, usm::alloc kind, Properties props = {})
      : memory_pool(q, kind, settings(props)) {}
  /// Hands out USM of the application's, and never more.
  template <typename Properties = empty_properties_t,
            std::enable_if_t<!Properties::template has_property<maximum_size>() &&
                                 !Properties::template has_property<initial_threshold>(),
                             int> = 0>
  memory_pool(const context& ctx, void* memory, std::size_t bytes, Properties props = {})
      : memory_pool(ctx, memory, bytes, settings(props)) {}

  context get_context() const;
  device get_device() const;
  usm::alloc get_alloc_kind() const;

  std::size_t get_threshold() const;
  std::size_t get_reserved_size_current() const;
  std::size_t get_used_size_current() const;
  void increase_threshold_to(std::size_t bytes);

 private:
  friend sycl::detail::impl_access;
  explicit memory_pool(std::shared_ptr<sycl::detail::memory_pool_impl> impl) noexcept
      : handle(std::move(impl)) {}
  memory_pool(const context& ctx, usm::alloc kind, settings given);
  memory_pool(const context& ctx, const device& dev, usm::alloc kind, settings given);
  memory_pool(const queue& q, usm::alloc kind, settings given);
  memory_pool(const context& ctx, void* memory, std::size_t bytes, settings given);
};

}  // namespace sycl::ext::oneapi::experimental

template <>
struct std::hash<sycl::ext::oneapi::experimental::memory_pool> : sycl::detail::handle_hash {};
