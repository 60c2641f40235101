#pragma once

#include <dlfcn.h>
#include <fmt/core.h>

#include "backends/error.hpp"

namespace sluice::backend::cuda {

/// Leaves `function` null if the library lacks it.
template <class Function>
void look_up(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
}

template <class Function>
void require(void* library, const char* name, Function& function) {
  look_up(library, name, function);
  if (!function)
    throw Error(Fault::unsupported, fmt::format("the installed CUDA is too old: it lacks {}", name));
}

}  // namespace sluice::backend::cuda
