#pragma once

/* The C interface through which libraries named in SLUICE_SUBSCRIBERS watch the runtime.
 *
 * A subscriber exports sluice_subscribe and links nothing. Callbacks are synchronous and come from any
 * thread, several at once, some under the runtime's locks: they must not call SYCL or throw. Pointers last as
 * long as the callback, except those to a sluice_device, which last as long as the process.
 *
 * While SLUICE_SUBSCRIBER_VERSION stays the same, structures grow only at their end and enumerations only
 * gain values: ignore the ones you do not know. */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SLUICE_SUBSCRIBER_VERSION 1

/* ---- Shared by the streams ---- */

/* A place in the user's source. `file` is null if it is unknown. */
typedef struct sluice_location {
  const char* file;
  uint32_t line;
} sluice_location;

/* Bytes [begin, end) of a memory object. */
typedef struct sluice_range {
  size_t begin;
  size_t end;
} sluice_range;

typedef struct sluice_device {
  /* As sluice-ls shows it: "cuda:0". */
  const char* label;
  const char* name;
  /* "cpu", "gpu", "accelerator" or "custom". */
  const char* type;
  uint32_t compute_units;
  int shares_host_memory;
  size_t memory_bytes;
  /* The driver's handle. */
  uintptr_t native;
} sluice_device;

typedef enum sluice_access_mode {
  SLUICE_ACCESS_NONE,
  SLUICE_ACCESS_READ,
  SLUICE_ACCESS_WRITE,
  SLUICE_ACCESS_READ_WRITE,
  /* A write with no_init. */
  SLUICE_ACCESS_NO_INIT
} sluice_access_mode;

/* ---- The graph stream. Commands and memory objects are numbered from 1; zero means none. ---- */

typedef enum sluice_command_kind {
  SLUICE_COMMAND_ALLOCA,
  SLUICE_COMMAND_LINKED_ALLOCA,
  SLUICE_COMMAND_MAP,
  SLUICE_COMMAND_UNMAP,
  SLUICE_COMMAND_COPY,
  SLUICE_COMMAND_FILL,
  SLUICE_COMMAND_KERNEL,
  SLUICE_COMMAND_EMPTY,
  SLUICE_COMMAND_HOST_TASK,
  SLUICE_COMMAND_RELEASE
} sluice_command_kind;

/* A null device stands for the host. */
typedef struct sluice_node {
  uint64_t command;
  sluice_command_kind kind;
  /* The access that a host accessor's empty node holds, or that made the runtime emit this transfer. */
  sluice_access_mode access;
  /* A kernel's name; otherwise empty. */
  const char* name;
  sluice_location where;
  const sluice_device* device;
  uint32_t memory;
  size_t bytes;
  /* Of a copy, a map or an unmap. */
  const sluice_device* from;
  const sluice_device* to;
  /* The same for all launches of one C++ kernel, and different for others; otherwise null. */
  const void* kernel;
  /* Of a copy between pointers; and whether one of them is to ordinary host memory. */
  const void* source;
  const void* destination;
  int pageable;
} sluice_node;

typedef enum sluice_edge_cause {
  SLUICE_EDGE_MEMORY,
  SLUICE_EDGE_EVENT,
  SLUICE_EDGE_QUEUE_ORDER
} sluice_edge_cause;

/* `from` may have ended already. */
typedef struct sluice_edge {
  uint64_t from;
  uint64_t to;
  sluice_edge_cause cause;
  /* The later command's access, when the cause is memory. */
  sluice_access_mode access;
  uint32_t memory;
  sluice_range range;
} sluice_edge;

typedef enum sluice_outcome {
  SLUICE_OUTCOME_SUCCEEDED,
  SLUICE_OUTCOME_FAILED,
  /* Not run, because something that it needed failed. */
  SLUICE_OUTCOME_SKIPPED
} sluice_outcome;

/* At the beginning only `command` is set. */
typedef struct sluice_task {
  uint64_t command;
  sluice_outcome outcome;
  /* When a device ran it, by the device's clock converted to CLOCK_MONOTONIC. Zero for work on the host. */
  uint64_t device_start_ns;
  uint64_t device_end_ns;
} sluice_task;

typedef enum sluice_wait_kind {
  SLUICE_WAIT_EVENT,
  SLUICE_WAIT_QUEUE,
  SLUICE_WAIT_HOST_ACCESSOR,
  SLUICE_WAIT_DESTRUCTOR
} sluice_wait_kind;

/* Both ends come on the waiting thread; `where` is set at the beginning. A queue's wait names no command. */
typedef struct sluice_wait {
  sluice_wait_kind kind;
  uint64_t command;
  sluice_location where;
} sluice_wait;

/* A driver has built a program, or failed to. The times are CLOCK_MONOTONIC's. */
typedef struct sluice_build {
  const sluice_device* device;
  /* The first kernel that needed it; empty for a program from source. */
  const char* kernel;
  uint64_t start_ns;
  uint64_t end_ns;
} sluice_build;

/* ---- The memory stream ---- */

typedef struct sluice_allocation {
  const sluice_device* device;
  uint64_t alloca_command;
  /* How much of it is current once the commands submitted so far have run. */
  size_t valid_bytes;
  int linked_to_host;
  int active;
} sluice_allocation;

/* A buffer or an image. Each event sets `memory`, and the fields that are marked with its name. */
typedef struct sluice_memory {
  uint32_t memory;
  size_t bytes;                         /* CREATE */
  sluice_location where;                /* CREATE */
  const char* name;                     /* NAME */
  const sluice_allocation* allocations; /* ALLOCATIONS */
  size_t allocation_count;              /* ALLOCATIONS */
} sluice_memory;

/* One accessor of a command. */
typedef struct sluice_accessor {
  uint64_t command;
  uint32_t memory;
  sluice_access_mode access;
  sluice_range range;
  sluice_location where;
} sluice_accessor;

/* ---- The calls stream and the debug stream ---- */

typedef enum sluice_address_kind {
  SLUICE_ADDRESS_HOST,
  SLUICE_ADDRESS_USM,
  /* `base` is an opaque handle for a buffer's or an image's allocation on a device. */
  SLUICE_ADDRESS_MEMORY
} sluice_address_kind;

typedef struct sluice_address {
  sluice_address_kind kind;
  const void* base;
  size_t offset;
} sluice_address;

typedef enum sluice_value_type {
  SLUICE_VALUE_NONE,
  SLUICE_VALUE_NUMBER,
  SLUICE_VALUE_POINTER,
  SLUICE_VALUE_TEXT,
  SLUICE_VALUE_BYTES,
  SLUICE_VALUE_EXTENT,
  SLUICE_VALUE_ADDRESS,
  SLUICE_VALUE_DEVICE
} sluice_value_type;

typedef struct sluice_bytes {
  const void* data;
  size_t size;
} sluice_bytes;

/* An argument or a result. */
typedef struct sluice_value {
  const char* name;
  sluice_value_type type;
  union {
    uint64_t number;
    const void* pointer;
    const char* text;
    sluice_bytes bytes;
    /* x varies fastest. */
    size_t extent[3];
    sluice_address address;
    const sluice_device* device;
  } as;
} sluice_value;

/* Where the content of a transfer is once it is complete: `rows` runs of `row_bytes`, `pitch` apart. */
typedef struct sluice_transfer {
  sluice_address content;
  size_t row_bytes;
  size_t rows;
  size_t pitch;
} sluice_transfer;

typedef enum sluice_usm_kind {
  SLUICE_USM_UNKNOWN,
  SLUICE_USM_HOST,
  SLUICE_USM_DEVICE,
  SLUICE_USM_SHARED
} sluice_usm_kind;

/* The backend that serves a call. Nothing done through it is announced to subscribers. */
typedef struct sluice_plugin sluice_plugin;
struct sluice_plugin {
  /* "tbb", "opencl", "level_zero" or "cuda". */
  const char* (*backend)(const sluice_plugin* self);
  /* The device that the call is for; null if it is for a whole context. */
  const sluice_device* (*device)(const sluice_plugin* self);
  /* SLUICE_USM_UNKNOWN unless the pointer lies in a USM allocation. */
  sluice_usm_kind (*usm_kind)(const sluice_plugin* self, const void* pointer);
  /* These two return null, or why they failed; they fail unless the call is on a stream of the device. */
  /* Waits for all that the stream holds: at the end of a call, that includes the operation just issued. */
  const char* (*wait)(const sluice_plugin* self);
  /* Waits likewise, then copies `bytes` from an address of this call into host memory. */
  const char* (*read)(const sluice_plugin* self, sluice_address from, size_t bytes, void* to);
};

typedef struct sluice_call {
  /* The same at both ends of a call. */
  uint64_t id;
  const char* name;
  /* At the end: null, or why the call failed. */
  const char* error;

  /* The rest is set on the debug stream only. */
  const sluice_plugin* plugin;
  const sluice_value* arguments;
  size_t argument_count;
  sluice_value result;
  /* Null unless the call moves data: a copy, a map, an unmap, or the reading or writing of an image. */
  const sluice_transfer* transfer;
} sluice_call;

/* ---- Events ---- */

/* A command is created, gets its edges, begins and ends, in that order. */
typedef enum sluice_event_type {
  SLUICE_EVENT_NODE,               /* graph: node */
  SLUICE_EVENT_EDGE,               /* graph: edge */
  SLUICE_EVENT_BEGIN,              /* graph: task */
  SLUICE_EVENT_END,                /* graph: task */
  SLUICE_EVENT_WAIT_BEGIN,         /* graph: wait */
  SLUICE_EVENT_WAIT_END,           /* graph: wait */
  SLUICE_EVENT_MEMORY_CREATE,      /* memory: memory */
  SLUICE_EVENT_MEMORY_NAME,        /* memory: memory */
  SLUICE_EVENT_MEMORY_ALLOCATIONS, /* memory: memory */
  SLUICE_EVENT_MEMORY_DESTROY,     /* memory: memory */
  SLUICE_EVENT_ACCESSOR,           /* memory: accessor */
  SLUICE_EVENT_CALL_BEGIN,         /* calls and debug: call */
  SLUICE_EVENT_CALL_END,           /* calls and debug: call */
  SLUICE_EVENT_BUILD               /* graph: build */
} sluice_event_type;

typedef struct sluice_event {
  sluice_event_type type;
  union {
    const sluice_node* node;
    const sluice_edge* edge;
    const sluice_task* task;
    const sluice_wait* wait;
    const sluice_memory* memory;
    const sluice_accessor* accessor;
    const sluice_call* call;
    const sluice_build* build;
  } as;
} sluice_event;

/* ---- Subscribing ---- */

typedef enum sluice_stream_kind {
  SLUICE_STREAM_GRAPH,
  SLUICE_STREAM_MEMORY,
  SLUICE_STREAM_CALLS,
  SLUICE_STREAM_DEBUG
} sluice_stream_kind;

typedef struct sluice_stream {
  sluice_stream_kind kind;
  /* "graph", "memory", "calls" or "debug". */
  const char* name;
  /* The runtime's version. */
  uint32_t major_version;
  uint32_t minor_version;
  const char* version;
  /* The process's MPI rank, or -1. */
  int32_t rank;
} sluice_stream;

/* Arrives zeroed. Leave `on_event` null to pass the stream by. */
typedef struct sluice_subscription {
  void (*on_event)(const sluice_event* event, void* user_data);
  /* Optional. Called at exit, after outstanding work and before the subscriber's static objects die. */
  void (*on_exit)(void* user_data);
  void* user_data;
  /* Events stop at that point unless this is set; the program's static objects may cause more. */
  int events_after_exit;
} sluice_subscription;

/* What a subscriber exports. Called once for each stream; returns SLUICE_SUBSCRIBER_VERSION. */
__attribute__((visibility("default"))) uint32_t sluice_subscribe(const sluice_stream* stream,
                                                                 sluice_subscription* subscription);

#ifdef __cplusplus
}
#endif
