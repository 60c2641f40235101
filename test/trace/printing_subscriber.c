/* Prints a line for each stream and each event. With CLAIM_VERSION set it claims that version. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sycl/ext/sluice/subscriber.h>

static void print_call(const sluice_call* call) {
  const sluice_plugin* plugin = call->plugin;
  if (!plugin) {
    printf("call %s with %zu arguments\n", call->name, call->argument_count);
    return;
  }
  const sluice_device* device = plugin->device(plugin);
  const char* error = plugin->wait(plugin);
  printf("debug %s on %s, %s; wait: %s\n", call->name, plugin->backend(plugin),
         device ? device->label : "no device", error ? error : "done");
}

static void print(const sluice_event* event, void* unused) {
  (void)unused;
  switch (event->type) {
    case SLUICE_EVENT_NODE:
      if (event->as.node->kind != SLUICE_COMMAND_KERNEL) break;
      printf("kernel %" PRIu64 " %s at %s\n", event->as.node->command, event->as.node->name,
             event->as.node->where.file);
      break;
    case SLUICE_EVENT_EDGE:
      printf("edge %" PRIu64 " %" PRIu64 "\n", event->as.edge->from, event->as.edge->to);
      break;
    case SLUICE_EVENT_BEGIN: printf("begin %" PRIu64 "\n", event->as.task->command); break;
    case SLUICE_EVENT_END: printf("end %" PRIu64 "\n", event->as.task->command); break;
    case SLUICE_EVENT_WAIT_BEGIN: printf("wait at %s\n", event->as.wait->where.file); break;
    case SLUICE_EVENT_MEMORY_CREATE: printf("memory of %zu bytes\n", event->as.memory->bytes); break;
    case SLUICE_EVENT_MEMORY_NAME: printf("named %s\n", event->as.memory->name); break;
    case SLUICE_EVENT_MEMORY_DESTROY: puts("memory destroyed"); break;
    case SLUICE_EVENT_CALL_END: print_call(event->as.call); break;
    default: break;
  }
}

static void print_exit(void* unused) {
  (void)unused;
  puts("exit");
}

uint32_t sluice_subscribe(const sluice_stream* stream, sluice_subscription* subscription) {
  printf("stream %s %u.%u %s\n", stream->name, stream->major_version, stream->minor_version, stream->version);
  subscription->on_event = print;
  if (stream->kind == SLUICE_STREAM_GRAPH) subscription->on_exit = print_exit;
  return getenv("CLAIM_VERSION") ? 99 : SLUICE_SUBSCRIBER_VERSION;
}
