#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/detail/type_traits.hpp>

// sycl_ext_oneapi_cuda_tex_cache_read

#if defined(__SLUICE_OFFLOAD__) && defined(__NVPTX__)
namespace sycl::detail {

/// The widest of CUDA's read-only loads that a `T` is aligned for.
template <typename T>
auto load_read_only_word(const void* address) {
  using four_words = unsigned __attribute__((ext_vector_type(4)));
  if constexpr (alignof(T) >= 16) {
    return __nvvm_ldg_ui4(static_cast<const four_words*>(address));
  } else if constexpr (alignof(T) == 8) {
    return __nvvm_ldg_ull(static_cast<const unsigned long long*>(address));
  } else if constexpr (alignof(T) == 4) {
    return __nvvm_ldg_ui(static_cast<const unsigned*>(address));
  } else if constexpr (alignof(T) == 2) {
    return __nvvm_ldg_us(static_cast<const unsigned short*>(address));
  } else {
    return __nvvm_ldg_uc(static_cast<const unsigned char*>(address));
  }
}

}  // namespace sycl::detail
#endif

namespace sycl::ext::oneapi::experimental::cuda {

/// Reads global memory that the kernel never writes. On CUDA that goes through the read-only cache.
template <typename T>
T ldg(const T* pointer) {
  static_assert(std::is_trivially_copyable_v<T>, "ldg reads numbers and vectors of them.");
#if defined(__SLUICE_OFFLOAD__) && defined(__NVPTX__)
  using word = decltype(sycl::detail::load_read_only_word<T>(pointer));
  word words[sizeof(T) / sizeof(word)];
  for (std::size_t i = 0; i != sizeof(T) / sizeof(word); ++i)
    words[i] = sycl::detail::load_read_only_word<T>(reinterpret_cast<const word*>(pointer) + i);
  return __builtin_bit_cast(T, words);
#else
  return *pointer;
#endif
}

}  // namespace sycl::ext::oneapi::experimental::cuda
