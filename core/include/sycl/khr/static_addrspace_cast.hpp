#pragma once

#include <sycl/feature_macros.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl::khr {

template <access::address_space Space, typename ElementType>
multi_ptr<ElementType, Space, access::decorated::no> static_addrspace_cast(ElementType* pointer) {
  return multi_ptr<ElementType, Space, access::decorated::no>(pointer);
}

template <access::address_space Space, typename ElementType, access::decorated DecorateAddress>
multi_ptr<ElementType, Space, DecorateAddress> static_addrspace_cast(
    multi_ptr<ElementType, addrspace_generic, DecorateAddress> pointer) {
  return multi_ptr<ElementType, Space, DecorateAddress>(pointer.get());
}

}  // namespace sycl::khr
