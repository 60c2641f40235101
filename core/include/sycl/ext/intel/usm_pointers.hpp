#pragma once

#include <sycl/multi_ptr.hpp>

// sycl_ext_intel_usm_address_spaces

namespace sycl {
namespace ext::intel {

#define SLUICE_USM_POINTER_ALIASES(kind)                                                              \
  template <typename ElementType, access::decorated IsDecorated = access::decorated::legacy>          \
  using kind##_ptr = multi_ptr<ElementType, addrspace::ext_intel_global_##kind##_space, IsDecorated>; \
  template <typename ElementType>                                                                     \
  using raw_##kind##_ptr = kind##_ptr<ElementType, access::decorated::no>;                            \
  template <typename ElementType>                                                                     \
  using decorated_##kind##_ptr = kind##_ptr<ElementType, access::decorated::yes>;
SLUICE_USM_POINTER_ALIASES(device)
SLUICE_USM_POINTER_ALIASES(host)
#undef SLUICE_USM_POINTER_ALIASES

}  // namespace ext::intel

using ext::intel::device_ptr;
using ext::intel::host_ptr;

}  // namespace sycl
