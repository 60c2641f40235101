#include "core/trace/call_streams.hpp"

#include "core/trace/call_values.hpp"
#include "core/trace/plugin_handle.hpp"

namespace sluice::trace {
namespace {

using namespace backend;

/// Calls nest: the TBB device's launch runs a whole kernel, and its thread may meanwhile pick up other work.
struct OpenCall {
  std::uint64_t id;
  OpenCall* outer;
};
thread_local OpenCall* open_call = nullptr;

/// The call's first argument of that type.
template <class T>
std::optional<T> argument(const Call& call) {
  for (const CallArgument& named : call.arguments) {
    if (const T* value = std::get_if<T>(&named.value)) return *value;
  }
  return std::nullopt;
}

std::size_t host_bytes_of(const ImageLayout& layout) {
  const auto [width, height, depth] = layout.extent;
  return (depth - 1) * layout.slice_pitch + (height - 1) * layout.row_pitch + width * layout.texel_bytes;
}

sluice_transfer on_host(const void* base, ByteRange range) {
  return {{SLUICE_ADDRESS_HOST, base, range.begin}, range.size(), 1, range.size()};
}

}  // namespace

void CallStreams::before(const Call& call) {
  open_call = new OpenCall{++calls_, open_call};
  publish(SLUICE_EVENT_CALL_BEGIN, call, {});
}

void CallStreams::after(const Call& call, const CallOutcome& outcome) noexcept {
  if (const auto* made = std::get_if<Memory*>(&outcome.result)) note_host_side(call, *made);
  publish(SLUICE_EVENT_CALL_END, call, outcome);
  const std::unique_ptr<OpenCall> ended(open_call);
  open_call = ended->outer;
}

void CallStreams::publish(sluice_event_type type, const Call& call, const CallOutcome& outcome) {
  sluice_call described{};
  described.id = open_call->id;
  described.name = call.name.data();
  described.error = outcome.error ? outcome.error->what() : nullptr;
  const sluice_event event{type, {.call = &described}};
  subscribers_.publish(SLUICE_STREAM_CALLS, event);
  if (!subscribers_.want(SLUICE_STREAM_DEBUG)) return;

  const PluginHandle plugin(call);
  CallValues arguments(plugin.device_of_call());
  if (call.stream) arguments.add("stream", call.stream);
  for (const CallArgument& named : call.arguments) {
    const char* literal = named.name.data();
    arguments.add(literal, named.value);
  }
  CallValues result(nullptr);
  result.add("result", outcome.result);
  const std::optional<sluice_transfer> transfer = transfer_of(call);

  described.plugin = &plugin;
  described.arguments = arguments.list().data();
  described.argument_count = arguments.list().size();
  if (!result.list().empty()) described.result = result.list().front();
  described.transfer = transfer ? &*transfer : nullptr;
  subscribers_.publish(SLUICE_STREAM_DEBUG, event);
}

void CallStreams::note_host_side(const Call& call, const Memory* made) {
  const auto layout = argument<const ImageLayout*>(call);
  const std::scoped_lock lock(mutex_);
  host_sides_[made] = {argument<const void*>(call).value_or(nullptr), layout ? host_bytes_of(**layout) : 0};
}

std::optional<sluice_transfer> CallStreams::transfer_of(const Call& call) {
  if (const auto found = argument<const Copy*>(call)) {
    const Copy& copy = **found;
    return sluice_transfer{to_c(copy.to), copy.row_bytes, copy.rows,
                           copy.rows > 1 ? copy.to_pitch : copy.row_bytes};
  }
  const auto memory = argument<Memory*>(call);
  if (!memory) return std::nullopt;

  const std::scoped_lock lock(mutex_);
  const HostSide side = host_sides_[*memory];
  if (const auto range = argument<ByteRange>(call); range && side.linked_to) {
    return on_host(side.linked_to, *range);
  }
  if (const auto host = argument<const void*>(call); host && side.image_bytes != 0) {
    return on_host(*host, {0, side.image_bytes});
  }
  return std::nullopt;
}

}  // namespace sluice::trace
