#pragma once

#include <string>
#include <vector>

#include <sycl/device.hpp>

namespace sycl::ext::sluice {

/// What a backend offers to the program. `name:index` in ONEAPI_DEVICE_SELECTOR names one device.
struct backend_listing {
  struct entry {
    sycl::device device;
    std::string index;
  };

  std::string name;
  std::vector<entry> devices;
  /// Empty if there are devices.
  std::string why_absent;
};

/// Every backend that Sluice knows. It loads all those that ONEAPI_DEVICE_SELECTOR allows.
std::vector<backend_listing> list_backends();

}  // namespace sycl::ext::sluice
