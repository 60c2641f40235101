#include "backends/registry.hpp"

#include <dlfcn.h>

#include "backends/signal_guard.hpp"
#include "backends/tbb/plugin.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"

namespace sluice::backend {
namespace {

Availability open_plugin(Kind kind) {
  if (kind == Kind::tbb) return {&tbb_plugin(), {}};

  const auto file = plugin_directory() / fmt::format("libsluice-{}.so", name_of(kind));
  if (std::error_code error; !std::filesystem::exists(file, error)) {
    return {nullptr, fmt::format("Sluice was built or installed without it: there is no {}", file.string())};
  }
  const SignalGuard keeps_handlers;
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void* entry = library ? dlsym(library, "sluice_open_plugin") : nullptr;
  if (!entry) return {nullptr, fmt::format("its plugin does not load: {}", dlerror())};
  try {
    return {reinterpret_cast<decltype(&sluice_open_plugin)>(entry)(), {}};
  } catch (const Error& error) {
    return {nullptr, error.what()};
  }
}

template <Kind kind>
const Availability& load_once() {
  static const Availability* const availability = [] {
    const auto* found = new Availability(open_plugin(kind));
    if (!found->plugin) log::info("the {} backend is absent: {}", name_of(kind), found->why_absent);
    return found;
  }();
  return *availability;
}

}  // namespace

const Availability& load(Kind kind) {
  switch (kind) {
    case Kind::tbb: return load_once<Kind::tbb>();
    case Kind::opencl: return load_once<Kind::opencl>();
    case Kind::level_zero: return load_once<Kind::level_zero>();
    case Kind::cuda: break;
  }
  return load_once<Kind::cuda>();
}

}  // namespace sluice::backend
