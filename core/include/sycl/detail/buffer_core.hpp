#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include <sycl/detail/access_core.hpp>

/// The part of buffers and images that the library sees.
namespace sycl::detail {

/// Where a memory object's first content comes from.
struct host_source {
  enum class use {
    /// There is none, or the caller will construct it in initial_storage().
    none,
    /// The application's memory, which gets the result.
    write_back,
    /// The application's memory, which nothing can write.
    read_only,
    /// Memory that must not change, though the object may.
    copy,
  };

  use how = use::none;
  const void* data = nullptr;
  /// Set if the application shares `data` by a shared_ptr.
  std::shared_ptr<const void> shared;
  /// Set if the application has an allocator of its own. Gives the object's whole storage.
  std::function<std::shared_ptr<void>()> allocate;
};

/// Where a memory object's last content goes: to `address`, or through `write`, or nowhere.
struct final_data {
  void* address = nullptr;
  std::function<void(const void* content, std::size_t bytes)> write;
};

std::shared_ptr<buffer_impl> make_buffer(const access_shape& shape, std::size_t alignment, host_source source,
                                         const property_list& properties, source_location where);
std::shared_ptr<buffer_impl> make_sub_buffer(const buffer_impl& parent, const access_shape& shape);
std::shared_ptr<buffer_impl> reinterpret_buffer(const buffer_impl& original, const access_shape& shape);

/// Straight after make_buffer: storage that counts as initialized from now on.
void* initial_storage(buffer_impl& buffer);

bool is_sub_buffer(const buffer_impl& buffer) noexcept;
const property_list& properties_of(const buffer_impl& buffer) noexcept;
void set_final_data(buffer_impl& buffer, final_data destination);
void set_write_back(buffer_impl& buffer, bool enabled);
void set_name(buffer_impl& buffer, std::string name);

template <typename Allocator>
std::function<std::shared_ptr<void>()> storage_from(const Allocator& allocator, std::size_t bytes) {
  return [allocator = Allocator(allocator), bytes]() mutable -> std::shared_ptr<void> {
    using element = typename std::allocator_traits<Allocator>::value_type;
    const std::size_t count = (bytes + sizeof(element) - 1) / sizeof(element);
    auto* storage = const_cast<std::remove_const_t<element>*>(allocator.allocate(count));
    if (!storage) return nullptr;
    return {storage, [allocator, storage, count](void*) mutable { allocator.deallocate(storage, count); }};
  };
}

template <typename T>
inline constexpr bool is_weak_or_shared_ptr = false;
template <typename T>
inline constexpr bool is_weak_or_shared_ptr<std::weak_ptr<T>> = true;
template <typename T>
inline constexpr bool is_weak_or_shared_ptr<std::shared_ptr<T>> = true;

/// What set_final_data means by its argument, for elements of type `T`.
template <typename T, typename Destination>
final_data final_data_for(Destination destination) {
  if constexpr (std::is_null_pointer_v<Destination>) {
    return {};
  } else if constexpr (std::is_same_v<Destination, T*> || std::is_same_v<Destination, void*>) {
    return {const_cast<std::remove_const_t<std::remove_pointer_t<Destination>>*>(destination), nullptr};
  } else if constexpr (is_weak_or_shared_ptr<Destination>) {
    using weak = decltype(std::weak_ptr(destination));
    return {nullptr, [target = weak(destination)](const void* content, std::size_t bytes) {
              if (const auto alive = target.lock())
                __builtin_memmove(static_cast<void*>(alive.get()), content, bytes);
            }};
  } else {
    return {nullptr, [destination](const void* content, std::size_t bytes) mutable {
              const std::size_t count = bytes / sizeof(T);
              for (std::size_t i = 0; i < count; ++i, ++destination)
                *destination = static_cast<const T*>(content)[i];
            }};
  }
}

}  // namespace sycl::detail
