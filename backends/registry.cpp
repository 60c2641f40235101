#include "backends/registry.hpp"

#include <dlfcn.h>

#include "backends/signal_guard.hpp"
#include "backends/tbb/plugin.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"

namespace sluice::backend {
namespace {

Availability refuse_other_version(const std::filesystem::path& file) {
  std::string why = fmt::format("{} belongs to another version of Sluice than {}; install them together",
                                file.string(), SLUICE_VERSION);
  log::warning("{}", why);
  return {nullptr, std::move(why)};
}

Availability open_plugin(Kind kind) {
  if (kind == Kind::tbb) return {&tbb_plugin(), {}};

  const auto file = plugin_directory() / fmt::format("libsluice-{}.so", name_of(kind));
  if (std::error_code error; !std::filesystem::exists(file, error)) {
    return {nullptr, fmt::format("Sluice was built or installed without it: there is no {}", file.string())};
  }
  const SignalGuard keeps_handlers;
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void* entry = library ? dlsym(library, "sluice_open_plugin") : nullptr;
  if (!entry) {
    const std::string why = dlerror();
    // The loader itself refuses a plugin that asks for what another version exports to its plugins.
    if (why.find("SLUICE_PRIVATE_") != std::string::npos ||
        why.find("undefined symbol: _ZN6sluice") != std::string::npos)
      return refuse_other_version(file);
    return {nullptr, fmt::format("its plugin does not load: {}", why)};
  }
  const auto* version = static_cast<const char*>(dlsym(library, "sluice_plugin_version"));
  if (!version || std::string_view(version) != SLUICE_VERSION) return refuse_other_version(file);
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
