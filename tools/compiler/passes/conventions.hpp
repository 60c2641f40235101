#pragma once

#include <llvm/IR/Function.h>

#include <cstdint>
#include <string>

#include <sycl/detail/device_code.hpp>

/// A kernel carries its sycl::detail::launch_convention bits as an attribute, so that they reach the link
/// step.
namespace sluice::compiler {

inline constexpr const char* conventions_attribute = "sluice-conventions";

inline std::uint64_t conventions_of(const llvm::Function& kernel) {
  return kernel.getFnAttributeAsParsedInteger(conventions_attribute);
}

inline void add_convention(llvm::Function& kernel, sycl::detail::launch_convention convention) {
  kernel.addFnAttr(conventions_attribute, std::to_string(conventions_of(kernel) | convention));
}

}  // namespace sluice::compiler
