#include "core/trace/xpti/dispatcher.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <stdexcept>

#include "support/environment.hpp"

namespace sluice::trace {

Dispatcher::Dispatcher() {
  const auto path = environment_text("XPTI_FRAMEWORK_DISPATCHER");
  if (!path) throw std::runtime_error("XPTI_FRAMEWORK_DISPATCHER is not set");
  void* library = dlopen(path->c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (!library) throw std::runtime_error(fmt::format("the dispatcher does not load: {}", dlerror()));

  const auto bind = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    if (!function) throw std::runtime_error(fmt::format("the dispatcher \"{}\" has no {}", *path, name));
  };
  decltype(&xptiFrameworkInitialize) initialize_framework = nullptr;
  bind(initialize_framework, "xptiFrameworkInitialize");
  bind(initialize_, "xptiInitialize");
  bind(finalize_, "xptiFinalize");
  bind(register_stream_, "xptiRegisterStream");
  bind(register_string_, "xptiRegisterString");
  bind(register_object_, "xptiRegisterObject");
  bind(make_event_, "xptiMakeEvent");
  bind(release_event_, "xptiReleaseEvent");
  bind(add_metadata_, "xptiAddMetadata");
  bind(notify_, "xptiNotifySubscribers");
  initialize_framework();
}

xpti::stream_id_t Dispatcher::open_stream(const char* name, const sluice_stream& ours) const {
  const xpti::stream_id_t stream = register_stream_(name);
  initialize_(name, ours.major_version, ours.minor_version, ours.version);
  return stream;
}

XptiEvent Dispatcher::make_event(const char* name, sluice_location where, std::uint16_t type) const {
  xpti::payload_t payload =
      where.file ? xpti::payload_t(name, where.file, where.line, 0) : xpti::payload_t(name);
  XptiEvent event{};
  event.data = make_event_(name, &payload, type, xpti::trace_activity_type_t::active, &event.instance);
  if (where.file) {
    add_text(event, "sym_source_file_name", where.file);
    add_number(event, "sym_line_no", where.line);
  }
  return event;
}

std::uint32_t Dispatcher::id_of(const char* text) const {
  char* kept = nullptr;
  return register_string_(text, &kept);
}

void Dispatcher::add_metadata(XptiEvent event, const char* key, std::string_view bytes,
                              xpti::metadata_type_t type) const {
  add_metadata_(event.data, key,
                register_object_(bytes.data(), bytes.size(), static_cast<std::uint8_t>(type)));
}

}  // namespace sluice::trace
