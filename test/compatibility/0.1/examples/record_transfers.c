/* A subscriber that saves the content of every transfer, one file each, in the folder that TRANSFERS_DIR
 * names or else the current one:
 *
 *   cc -shared -fPIC $(pkg-config --cflags sluice) record_transfers.c -o librecord-transfers.so
 *   SLUICE_SUBSCRIBERS=./librecord-transfers.so ./app
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sycl/ext/sluice/subscriber.h>

static int rank;

static const char* kind_of(const sluice_plugin* plugin, sluice_address address) {
  if (address.kind == SLUICE_ADDRESS_MEMORY) return "buffer";
  switch (plugin->usm_kind(plugin, address.base)) {
    case SLUICE_USM_DEVICE: return "device-usm";
    case SLUICE_USM_SHARED: return "shared-usm";
    case SLUICE_USM_HOST: return "host-usm";
    default: return "host";
  }
}

/* Returns null, or what went wrong. */
static const char* save_rows(const sluice_plugin* plugin, const sluice_transfer* transfer, FILE* file) {
  const char* error = plugin->wait(plugin);
  void* row = malloc(transfer->row_bytes);
  if (!row) return "out of memory";
  sluice_address from = transfer->content;
  for (size_t done = 0; !error && done < transfer->rows; ++done, from.offset += transfer->pitch) {
    error = plugin->read(plugin, from, transfer->row_bytes, row);
    if (!error && fwrite(row, transfer->row_bytes, 1, file) != 1) error = "cannot write the file";
  }
  free(row);
  return error;
}

static void on_call(const sluice_event* event, void* folder) {
  const sluice_call* call = event->as.call;
  if (event->type != SLUICE_EVENT_CALL_END || !call->transfer || call->error) return;

  const sluice_plugin* plugin = call->plugin;
  char path[4096];
  snprintf(path, sizeof path, "%s/transfer-%d-%06" PRIu64 "-%s-%s-to-%s.bin", (const char*)folder, rank,
           call->id, plugin->backend(plugin), call->name, kind_of(plugin, call->transfer->content));
  FILE* file = fopen(path, "wb");
  const char* error = file ? save_rows(plugin, call->transfer, file) : "cannot create the file";
  if (file && fclose(file) != 0) error = "cannot write the file";
  if (error) fprintf(stderr, "%s, from %s: %s\n", path, plugin->device(plugin)->name, error);
}

uint32_t sluice_subscribe(const sluice_stream* stream, sluice_subscription* subscription) {
  if (stream->kind == SLUICE_STREAM_DEBUG) {
    char* folder = getenv("TRANSFERS_DIR");
    rank = stream->rank < 0 ? 0 : stream->rank;
    subscription->on_event = on_call;
    subscription->user_data = folder ? folder : ".";
  }
  return SLUICE_SUBSCRIBER_VERSION;
}
