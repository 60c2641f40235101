#include "core/trace/subscribers.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "support/environment.hpp"
#include "support/log.hpp"

namespace sluice::trace {

void Subscribers::load(const std::string& library) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle) {
    log::warning("running without the subscriber \"{}\", which does not load: {}", library, dlerror());
  } else if (void* entry = dlsym(handle, "sluice_subscribe")) {
    add(*reinterpret_cast<Subscribe*>(entry), library);
  } else {
    log::warning("running without the subscriber \"{}\", which exports no sluice_subscribe", library);
  }
}

void Subscribers::add(Subscribe& subscribe, const std::string& name) {
  if (std::ranges::find(added_, &subscribe) != added_.end()) return;
  added_.push_back(&subscribe);

  constexpr std::array stream_names{"graph", "memory", "calls", "debug"};
  for (std::size_t index = 0; index < streams_.size(); ++index) {
    const sluice_stream stream{.kind = static_cast<sluice_stream_kind>(index),
                               .name = stream_names.at(index),
                               .major_version = SLUICE_RUNTIME_MAJOR,
                               .minor_version = SLUICE_RUNTIME_MINOR,
                               .version = SLUICE_VERSION,
                               .rank = mpi_rank().value_or(-1)};
    sluice_subscription subscription{};
    if (const auto version = subscribe(&stream, &subscription); version != SLUICE_SUBSCRIBER_VERSION) {
      log::warning(
          "running without the subscriber \"{}\": it was built for version {} of the interface, not {}", name,
          version, SLUICE_SUBSCRIBER_VERSION);
      return;
    }
    if (subscription.on_event) streams_[index].push_back(subscription);
    if (subscription.on_exit) awaiting_exit_.push_back(subscription);
  }
}

void Subscribers::announce_exit() {
  exited_.store(true, std::memory_order_relaxed);
  for (const sluice_subscription& subscription : awaiting_exit_) subscription.on_exit(subscription.user_data);
}

}  // namespace sluice::trace
