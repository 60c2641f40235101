#include "events.hpp"

#include "commands.hpp"

namespace test_driver {
namespace {

void create_pool(ze_context_handle_t context, const ze_event_pool_desc_t* given, std::uint32_t device_count,
                 ze_device_handle_t* devices, ze_event_pool_handle_t* out) {
  const auto& description = typed(given, ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
  require(!(description.flags & ZE_EVENT_POOL_FLAG_IPC), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  std::set<const Device*> users;
  for (ze_device_handle_t device : std::span(devices, device_count)) users.insert(&get_device(device));
  auto& pool = create<EventPool>(&get<Context>(context));
  pool.flags = description.flags;
  pool.size = description.count;
  pool.devices = std::move(users);
  publish(pool, out);
}

void create_event(ze_event_pool_handle_t from, const ze_event_desc_t* description, ze_event_handle_t* out) {
  auto& pool = get<EventPool>(from);
  const std::uint32_t index = typed(description, ZE_STRUCTURE_TYPE_EVENT_DESC).index;
  forbid(index >= pool.size, ZE_RESULT_ERROR_INVALID_ARGUMENT, "an event's index is outside its pool");
  forbid(!pool.taken.insert(index).second, ZE_RESULT_ERROR_INVALID_ARGUMENT, "an event's index is taken");
  auto& event = create<Event>(&pool);
  event.index = index;
  publish(event, out);
}

void destroy_event(ze_event_handle_t handle) {
  const auto event = share(get<Event>(handle));
  destroy(*event);
  event->pool().taken.erase(event->index);
}

Event& seen_from_host(ze_event_handle_t handle) {
  auto& event = get<Event>(handle);
  forbid(!(event.pool().flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE),
         ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT, "the host uses an event that is not host visible");
  return event;
}

void wait_on_host(Flag& flag, std::uint64_t timeout) {
  const auto held = share(flag);
  await(timeout, [&] { return flag.signalled; });
}

void reset_on_host(Flag& flag) {
  if (flag.uses > 0)
    violation(ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, flag.kind + std::string(" reset in use"));
  flag.signalled = flag.promised = false;
}

void signal_event(ze_event_handle_t handle) {
  auto& event = seen_from_host(handle);
  event.signalled = event.promised = true;
  progress().notify_all();
}

void wait_for_event(ze_event_handle_t event, std::uint64_t timeout) {
  wait_on_host(seen_from_host(event), timeout);
}
void query_event(ze_event_handle_t event) { wait_for_event(event, 0); }
void reset_event(ze_event_handle_t event) { reset_on_host(seen_from_host(event)); }

void query_timestamp(ze_event_handle_t handle, ze_kernel_timestamp_result_t* out) {
  const auto& event = get<Event>(handle);
  forbid(!(event.pool().flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP),
         ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT, "an event's pool has no timestamps");
  require(event.signalled, ZE_RESULT_NOT_READY);
  out->global = out->context = event.times;
}

void create_fence(ze_command_queue_handle_t queue, const ze_fence_desc_t* description,
                  ze_fence_handle_t* out) {
  const bool signalled = typed(description, ZE_STRUCTURE_TYPE_FENCE_DESC).flags & ZE_FENCE_FLAG_SIGNALED;
  auto& fence = create<Fence>(&get<Queue>(queue));
  fence.signalled = fence.promised = signalled;
  publish(fence, out);
}

void wait_for_fence(ze_fence_handle_t fence, std::uint64_t timeout) {
  wait_on_host(get<Fence>(fence), timeout);
}
void query_fence(ze_fence_handle_t fence) { wait_for_fence(fence, 0); }
void reset_fence(ze_fence_handle_t fence) { reset_on_host(get<Fence>(fence)); }

}  // namespace

extern "C" {

ze_result_t zeGetEventPoolProcAddrTable(ze_api_version_t, ze_event_pool_dditable_t* table) {
  table->pfnCreate = concurrent<create_pool>;
  table->pfnDestroy = destroying<destroy_handle<EventPool, ze_event_pool_handle_t>>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetEventProcAddrTable(ze_api_version_t, ze_event_dditable_t* table) {
  table->pfnCreate = exclusive<create_event>;
  table->pfnDestroy = destroying<destroy_event>;
  table->pfnHostSignal = concurrent<signal_event>;
  table->pfnHostSynchronize = concurrent<wait_for_event>;
  table->pfnQueryStatus = concurrent<query_event>;
  table->pfnHostReset = concurrent<reset_event>;
  table->pfnQueryKernelTimestamp = concurrent<query_timestamp>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetFenceProcAddrTable(ze_api_version_t, ze_fence_dditable_t* table) {
  table->pfnCreate = concurrent<create_fence>;
  table->pfnDestroy = destroying<destroy_handle<Fence, ze_fence_handle_t>>;
  table->pfnHostSynchronize = concurrent<wait_for_fence>;
  table->pfnQueryStatus = concurrent<query_fence>;
  table->pfnReset = concurrent<reset_fence>;
  return ZE_RESULT_SUCCESS;
}

}  // extern "C"
}  // namespace test_driver
