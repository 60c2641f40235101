#include <sycl/event.hpp>

#include "core/queue/queue_impl.hpp"
#include "core/runtime/errors.hpp"
#include "core/storage/memory_object.hpp"

namespace sycl {

namespace graph = sluice::graph;
using detail::command_of;

namespace detail {

void command_pointer::retain() const noexcept { graph::CommandRef(*get()).detach(); }
void command_pointer::release() const noexcept { graph::CommandRef::adopt(get()); }

command_pointer command_pointer::distinct_none() noexcept {
  static std::atomic<std::uintptr_t> next_serial{1};
  command_pointer none(nullptr);
  none.bits_ = next_serial.fetch_add(4, std::memory_order_relaxed);
  return none;
}

command_pointer command_pointer::discarded() noexcept {
  command_pointer none = distinct_none();
  none.bits_ += 2;
  return none;
}

graph::Command* command_of(const event& subject) {
  const command_pointer& pointer = impl_access::impl(subject);
  if (pointer.is_discarded())
    fail(errc::invalid, "the event is from a queue that has the property discard_events");
  return pointer.get();
}

void check_not_recorded(const graph::Command& command) {
  if (!command.recorded()) return;
  fail(errc::invalid,
       "the event is of a command that was recorded to a graph: outside the recording, use the "
       "event of a replay");
}

event event_of(graph::CommandRef command) {
  return impl_access::make<event>(command_pointer(command.detach()));
}

}  // namespace detail

namespace {

graph::Command* live_command_of(const event& subject) {
  graph::Command* command = command_of(subject);
  if (command) detail::check_not_recorded(*command);
  return command;
}

void wait_for(std::span<const event> events, detail::source_location where) {
  boost::container::small_vector<graph::NodeRef, 4> commands;
  for (const event& each : events) {
    if (graph::Command* command = live_command_of(each)) commands.emplace_back(*command);
  }
  if (commands.empty()) return;
  detail::wait_or_throw({commands.data(), commands.size()},
                        {.kind = graph::WaitKind::event, .where = detail::to_graph(where)});
}

void wait_and_deliver(std::span<const event> events, detail::source_location where) {
  wait_for(events, where);
  for (const event& each : events) {
    detail::queue_errors* errors = command_of(each) ? detail::queue_errors::of(*command_of(each)) : nullptr;
    if (errors) errors->deliver_with_dependencies();
  }
}

const graph::Profile& profile_of(const event& subject) {
  const graph::Profile* profile = live_command_of(subject) ? command_of(subject)->profile() : nullptr;
  if (!profile)
    detail::fail(errc::invalid, "the event's queue was not made with property::queue::enable_profiling");
  return *profile;
}

// The device's clock is only as close to the host's as its last calibration.
sluice::Interval times_of(const event& subject) {
  const graph::Profile& profile = profile_of(subject);
  subject.wait({nullptr, 0});
  const sluice::Timestamp lag = profile.submitted - std::min(profile.submitted, profile.ran.start);
  return {profile.ran.start + lag, profile.ran.end + lag};
}

}  // namespace

backend event::get_backend() const noexcept {
  const detail::queue_errors* errors = impl_.get() ? detail::queue_errors::of(*impl_.get()) : nullptr;
  return errors ? detail::to_sycl(errors->context()->platform().kind()) : device().get_backend();
}

std::vector<event> event::get_wait_list() const {
  std::vector<event> events;
  if (!command_of(*this)) return events;
  for (graph::Predecessor& edge : impl_.get()->predecessors()) {
    events.push_back(detail::event_of(std::move(edge.command)));
  }
  return events;
}

void event::wait(location where) const { wait_for({this, 1}, where); }
void event::wait(const std::vector<event>& events, location where) { wait_for(events, where); }
void event::wait_and_throw(location where) const { wait_and_deliver({this, 1}, where); }
void event::wait_and_throw(const std::vector<event>& events, location where) {
  wait_and_deliver(events, where);
}

namespace info {

event_command_status event::command_execution_status::query(const sycl::event& subject) {
  if (detail::impl_access::impl(subject).is_discarded()) return event_command_status::ext_oneapi_unknown;
  graph::Command* command = live_command_of(subject);
  if (!command || command->poll()) {
    if (sluice::Checker* checker = sluice::checker(); checker && command) checker->waited_for(*command);
    return event_command_status::complete;
  }
  // A command on a device may still be queued behind others there.
  const bool running = command->phase() == graph::Phase::running && command->route() != graph::Route::device;
  return running ? event_command_status::running : event_command_status::submitted;
}

std::uint64_t event_profiling::command_submit::query(const sycl::event& subject) {
  return profile_of(subject).submitted;
}
std::uint64_t event_profiling::command_start::query(const sycl::event& subject) {
  return times_of(subject).start;
}
std::uint64_t event_profiling::command_end::query(const sycl::event& subject) {
  return times_of(subject).end;
}

}  // namespace info
}  // namespace sycl
