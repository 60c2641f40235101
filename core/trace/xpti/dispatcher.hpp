#pragma once

#include <sycl/ext/sluice/subscriber.h>
#include <xpti/xpti_trace_framework.h>

#include <cstdint>
#include <string_view>

namespace sluice::trace {

struct XptiEvent {
  xpti::trace_event_data_t* data;
  std::uint64_t instance;
};

/// The library that XPTI_FRAMEWORK_DISPATCHER names. It loads XPTI_SUBSCRIBERS itself.
class Dispatcher {
 public:
  /// Throws std::runtime_error if there is none.
  Dispatcher();

  xpti::stream_id_t open_stream(const char* name, const sluice_stream& ours) const;
  void close_stream(const char* name) const { finalize_(name); }

  XptiEvent make_event(const char* name, sluice_location where,
                       std::uint16_t type = xpti::trace_algorithm_event) const;
  void release(XptiEvent event) const { release_event_(event.data); }

  void add_text(XptiEvent event, const char* key, std::string_view text) const {
    add_metadata(event, key, text, xpti::metadata_type_t::string);
  }
  template <class Unsigned>
  void add_number(XptiEvent event, const char* key, Unsigned number) const {
    add_metadata(event, key, {reinterpret_cast<const char*>(&number), sizeof number},
                 xpti::metadata_type_t::unsigned_integer);
  }

  void notify(xpti::stream_id_t stream, xpti::trace_point_type_t point, xpti::trace_event_data_t* parent,
              XptiEvent event, const void* user_data) const {
    notify_(stream, static_cast<std::uint16_t>(point), parent, event.data, event.instance, user_data);
  }

  std::uint32_t id_of(const char* text) const;

 private:
  void add_metadata(XptiEvent event, const char* key, std::string_view bytes,
                    xpti::metadata_type_t type) const;

  decltype(&xptiInitialize) initialize_;
  decltype(&xptiFinalize) finalize_;
  decltype(&xptiRegisterStream) register_stream_;
  decltype(&xptiRegisterString) register_string_;
  decltype(&xptiRegisterObject) register_object_;
  decltype(&xptiMakeEvent) make_event_;
  decltype(&xptiReleaseEvent) release_event_;
  decltype(&xptiAddMetadata) add_metadata_;
  decltype(&xptiNotifySubscribers) notify_;
};

}  // namespace sluice::trace
