#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <sycl/detail/checker_hooks.hpp>

#ifdef __GXX_RTTI
#include <typeinfo>
#endif

namespace sycl {

namespace detail {
struct specialization_access;
}

template <typename T>
class specialization_id {
 public:
  using value_type = T;

  template <typename... Args, std::enable_if_t<std::is_constructible_v<T, Args...>, int> = 0>
  explicit constexpr specialization_id(Args&&... args) : default_(std::forward<Args>(args)...) {}

  specialization_id(const specialization_id&) = delete;
  specialization_id& operator=(const specialization_id&) = delete;

 private:
  friend detail::specialization_access;
  T default_;
};

namespace detail {

class specialization_values;

template <auto& SpecName>
using specialization_t = typename std::remove_reference_t<decltype(SpecName)>::value_type;

struct specialization_access {
  template <typename T>
  static constexpr const T& default_of(const specialization_id<T>& id) noexcept {
    return id.default_;
  }
};

// The host knows a constant by its address. A device knows it by a hash of this type's mangled name.
template <auto& SpecName>
struct specialization_tag {};

constexpr std::uint64_t hash_mangled_name(const char* name) noexcept {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (; *name != '\0'; ++name) hash = (hash ^ static_cast<unsigned char>(*name)) * 0x100000001b3;
  return hash;
}

/// Zero where the compiler has no way to name a type.
template <auto& SpecName>
std::uint64_t specialization_key() noexcept {
#if __has_builtin(__builtin_sycl_unique_stable_name)
  constexpr std::uint64_t key =
      hash_mangled_name(&__builtin_sycl_unique_stable_name(specialization_tag<SpecName>)[sizeof("_ZTS") - 1]);
  return key;
#elif defined(__GXX_RTTI)
  return hash_mangled_name(typeid(specialization_tag<SpecName>).name());
#else
  return 0;
#endif
}

/// The constant's value if it has been set in `values`, which may be null; else `fallback`.
const void* find_specialization(const specialization_values* values, const void* id,
                                const void* fallback) noexcept;
/// The same for a kernel's values, which never change: the compiler may move the call out of loops.
[[gnu::const]] const void* find_bound_specialization(const specialization_values* values, const void* id,
                                                     const void* fallback) noexcept;
[[gnu::const]] const void* find_bound_specialization(const specialization_values* values, std::uint64_t key,
                                                     const void* fallback) noexcept;

template <auto& SpecName>
specialization_t<SpecName> read_specialization(const specialization_values* values) {
  return *static_cast<const specialization_t<SpecName>*>(
      find_specialization(values, &SpecName, &specialization_access::default_of(SpecName)));
}

/// Records, before main, that some kernel reads the constant.
bool note_specialization_read(const void* id) noexcept;
template <auto& SpecName>
inline const bool specialization_is_read = note_specialization_read(&SpecName);

/// The values that were set for a launch, as a part of the kernel's closure.
struct specialization_block {
  static constexpr int max_constants = 16;
  static constexpr std::size_t max_bytes = 256;

  union {
    /// For the TBB device, which uses nothing else.
    const specialization_values* host_values = nullptr;
    /// For other devices: null, or host USM with the constants that do not fit below. It starts with a number
    /// of slots. Slot `key % slots` follows as two words: the key, and the index of the value's first word.
    const std::uint64_t* overflow;
  };

  int count = 0;
  /// Zero where unused.
  std::uint64_t keys[max_constants] = {};
  std::uint8_t offsets[max_constants] = {};
  unsigned char bytes[max_bytes] = {};
};

}  // namespace detail

class kernel_handler {
 public:
  explicit kernel_handler(const detail::specialization_block& block) noexcept : block_(&block) {}

  template <auto& SpecName>
  detail::specialization_t<SpecName> get_specialization_constant() const {
    using value_type = detail::specialization_t<SpecName>;
    const value_type& fallback = detail::specialization_access::default_of(SpecName);
#ifdef __SLUICE_OFFLOAD__
    // Without loops: PoCL takes exponential time over a kernel that has many.
    const std::uint64_t key = detail::specialization_key<SpecName>();
    int offset = -1;
#pragma unroll
    for (int i = 0; i < detail::specialization_block::max_constants; ++i)
      offset = block_->keys[i] == key ? block_->offsets[i] : offset;
    value_type value = fallback;
    if (offset >= 0) {
      __builtin_memcpy(static_cast<void*>(&value), block_->bytes + offset, sizeof(value));
    } else if (const std::uint64_t* table = block_->overflow) {
      const std::uint64_t* slot = table + 1 + 2 * (key % table[0]);
      if (slot[0] == key) __builtin_memcpy(static_cast<void*>(&value), table + slot[1], sizeof(value));
    }
    return value;
#else
#if defined(__SLUICE_TBB__)
    // This pass has its own copy of a constant, at another address.
    const void* const value = detail::find_bound_specialization(
        block_->host_values, detail::specialization_key<SpecName>(), &fallback);
#else
    static_cast<void>(&detail::specialization_is_read<SpecName>);
    const void* const value = detail::find_bound_specialization(block_->host_values, &SpecName, &fallback);
#endif
    SLUICE_CHECK(lend(value, sizeof(value_type)));
    return *static_cast<const value_type*>(value);
#endif
  }

 private:
  const detail::specialization_block* block_;
};

}  // namespace sycl
