#pragma once

#include <sycl/detail/host_execution.hpp>
#include <sycl/feature_macros.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl::khr {

template <access::address_space Space, typename ElementType>
multi_ptr<ElementType, Space, access::decorated::no> dynamic_addrspace_cast(ElementType* pointer) {
  [[maybe_unused]] auto* const address = const_cast<void*>(static_cast<const volatile void*>(pointer));
#if !defined(__SLUICE_OFFLOAD__)
  if (!sycl::detail::may_lie_in(Space, address)) return nullptr;
#elif defined(__SPIRV__)
  // The numbers are SPIR-V's, for the storage classes Workgroup, CrossWorkgroup and Function.
  if (Space == addrspace_local && !__builtin_spirv_generic_cast_to_ptr_explicit(address, 4)) return nullptr;
  if (Space == addrspace_global && !__builtin_spirv_generic_cast_to_ptr_explicit(address, 5)) return nullptr;
  if (Space == addrspace_private && !__builtin_spirv_generic_cast_to_ptr_explicit(address, 7)) return nullptr;
#endif
  return address_space_cast<Space, access::decorated::no>(pointer);
}

template <access::address_space Space, typename ElementType, access::decorated DecorateAddress>
multi_ptr<ElementType, Space, DecorateAddress> dynamic_addrspace_cast(
    multi_ptr<ElementType, addrspace_generic, DecorateAddress> pointer) {
  return multi_ptr<ElementType, Space, DecorateAddress>(dynamic_addrspace_cast<Space>(pointer.get()).get());
}

}  // namespace sycl::khr
