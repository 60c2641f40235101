#include "commands.hpp"

namespace test_driver {
namespace {

const QueueGroup* group_at(std::uint32_t ordinal) {
  forbid(ordinal >= queue_groups.size(), ZE_RESULT_ERROR_INVALID_ARGUMENT, "no queue group has that ordinal");
  return &queue_groups[ordinal];
}

template <class T, class Handle>
void create_with_engine(ze_context_handle_t context, ze_device_handle_t device,
                        const ze_command_queue_desc_t* given, Handle* out) {
  const auto& description = typed(given, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  const QueueGroup* group = group_at(description.ordinal);
  forbid(description.index >= engines_per_group, ZE_RESULT_ERROR_INVALID_ARGUMENT,
         "the queue group has no engine of that index");
  auto& submitter = create<T>(&get<Context>(context), &get_device(device));
  submitter.group = group;
  submitter.engine = std::make_unique<Engine>(*submitter.device);
  submitter.synchronous = description.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
  publish(submitter, out);
}

template <class T, class Handle>
void destroy_with_engine(Handle handle) {
  const auto submitter = share(get<T>(handle));
  destroy(*submitter);
  auto engine = std::move(submitter->engine);
  const Unlocked unlocked;
  engine.reset();
}

void wait_until_idle(Submitter& submitter, std::uint64_t timeout) {
  const auto held = share(submitter);
  await(timeout, [&] { return !submitter.engine || submitter.engine->idle(); });
}

void submit(Submitter& submitter, std::vector<Command> commands) {
  for (Command& command : commands) command.uses.push_back(share(submitter));
  submitter.engine->submit(std::move(commands));
  if (submitter.synchronous) wait_until_idle(submitter, UINT64_MAX);
}

void execute(ze_command_queue_handle_t on, std::uint32_t count, ze_command_list_handle_t* lists,
             ze_fence_handle_t fence) {
  auto& queue = get<Queue>(on);
  std::vector<Command> commands;
  for (ze_command_list_handle_t handle : std::span(lists, count)) {
    auto& list = get<List>(handle);
    forbid(list.engine != nullptr, ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
           "an immediate list is executed");
    forbid(!list.closed, ZE_RESULT_ERROR_INVALID_ARGUMENT, "a command list is executed before it is closed");
    forbid(list.group != queue.group, ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
           "a command list is executed in another queue group");
    forbid(list.context != queue.context || list.device != queue.device, ZE_RESULT_ERROR_INVALID_ARGUMENT,
           "a command list is executed in another context or on another device");
    forbid(list.uses > 0, ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, "a command list is executed while it runs");
    for (const Command& command : list.recorded) commands.emplace_back(command).uses.push_back(share(list));
  }
  if (fence) {
    Command& last = commands.emplace_back();
    last.follows_all = true;
    last.signal = share(get<Fence>(fence));
    last.uses.push_back(last.signal);
    forbid(last.signal->parent != &queue, ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
           "a fence belongs to another queue");
  }
  submit(queue, std::move(commands));
}

void synchronize(ze_command_queue_handle_t queue, std::uint64_t timeout) {
  wait_until_idle(get<Queue>(queue), timeout);
}

void create_list(ze_context_handle_t context, ze_device_handle_t device,
                 const ze_command_list_desc_t* description, ze_command_list_handle_t* out) {
  const auto* group =
      group_at(typed(description, ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC).commandQueueGroupOrdinal);
  auto& list = create<List>(&get<Context>(context), &get_device(device));
  list.group = group;
  publish(list, out);
}

void close_list(ze_command_list_handle_t list) { get<List>(list).closed = true; }

void reset_list(ze_command_list_handle_t handle) {
  auto& list = get<List>(handle);
  forbid(list.uses > 0, ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, "command list reset in use");
  list.recorded.clear();
  list.closed = false;
}

void append_barrier(ze_command_list_handle_t list, ze_event_handle_t signal, std::uint32_t wait_count,
                    ze_event_handle_t* waits) {
  Appender appender(list, signal, wait_count, waits);
  // A barrier that names events waits for them alone.
  appender.command().follows_all = wait_count == 0;
  appender.append();
}

void append_signal(ze_command_list_handle_t list, ze_event_handle_t event) {
  append_barrier(list, event, 0, nullptr);
}

void append_wait(ze_command_list_handle_t list, std::uint32_t count, ze_event_handle_t* events) {
  Appender(list, nullptr, count, events).append();
}

void append_reset(ze_command_list_handle_t list, ze_event_handle_t event) {
  Appender appender(list);
  appender.command().reset = appender.use_event(event);
  appender.append();
}

}  // namespace

Appender::Appender(ze_command_list_handle_t list, ze_event_handle_t signal, std::uint32_t wait_count,
                   ze_event_handle_t* waits)
    : list_(get<List>(list)) {
  forbid(list_.closed, ZE_RESULT_ERROR_INVALID_ARGUMENT, "a command is appended to a closed list");
  if (signal) command_.signal = use_event(signal);
  for (ze_event_handle_t event : std::span(waits, wait_count)) command_.waits.push_back(use_event(event));
}

void Appender::use(Object& object) {
  const auto refuse = [&](const char* owner) {
    violation(ZE_RESULT_ERROR_INVALID_ARGUMENT,
              std::string("a command names another ") + owner + object.kind);
  };
  if (object.context != list_.context) refuse("context's ");
  const bool is_on_a_peer =
      dynamic_cast<Allocation*>(&object) && object.device && reaches(*list_.device, *object.device);
  if (object.device && object.device != list_.device && !is_on_a_peer) refuse("device's ");
  command_.uses.push_back(share(object));
}

std::shared_ptr<Event> Appender::use_event(ze_event_handle_t handle) {
  auto& event = get<Event>(handle);
  const auto& devices = event.pool().devices;
  forbid(!devices.empty() && !devices.contains(list_.device), ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
         "a command names another device's event");
  use(event);
  return share(event);
}

Allocation* Appender::use_memory(const void* pointer, std::size_t bytes) {
  Allocation* allocation = allocation_around(pointer, bytes);
  if (allocation) use(*allocation);
  return allocation;
}

void Appender::append(std::function<void()> work) {
  command_.work = std::move(work);
  if (list_.engine) {
    submit(list_, {std::move(command_)});
  } else {
    list_.recorded.push_back(std::move(command_));
  }
}

extern "C" {

ze_result_t zeGetCommandQueueProcAddrTable(ze_api_version_t, ze_command_queue_dditable_t* table) {
  table->pfnCreate = concurrent<create_with_engine<Queue, ze_command_queue_handle_t>>;
  table->pfnDestroy = destroying<destroy_with_engine<Queue, ze_command_queue_handle_t>>;
  table->pfnExecuteCommandLists = concurrent<execute>;
  table->pfnSynchronize = concurrent<synchronize>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t, ze_command_list_dditable_t* table) {
  table->pfnCreate = concurrent<create_list>;
  table->pfnCreateImmediate = concurrent<create_with_engine<List, ze_command_list_handle_t>>;
  table->pfnDestroy = destroying<destroy_with_engine<List, ze_command_list_handle_t>>;
  table->pfnClose = exclusive<close_list>;
  table->pfnReset = exclusive<reset_list>;
  table->pfnAppendBarrier = exclusive<append_barrier>;
  table->pfnAppendSignalEvent = exclusive<append_signal>;
  table->pfnAppendWaitOnEvents = exclusive<append_wait>;
  table->pfnAppendEventReset = exclusive<append_reset>;
  serve_transfers(*table);
  serve_launches(*table);
  return ZE_RESULT_SUCCESS;
}

}  // extern "C"
}  // namespace test_driver
