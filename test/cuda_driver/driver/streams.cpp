#include "streams.hpp"

#include <chrono>
#include <thread>
#include <utility>

// The backend asks for the first version.
#undef cuEventElapsedTime

namespace cuda_test_driver {
namespace {

using Clock = std::chrono::steady_clock;

/// One cuEventRecord. A wait is bound to the record that came before it.
struct Record {
  bool is_reached() const { return stream->completed >= position; }

  std::shared_ptr<Stream> stream;
  std::size_t position = 0;
  Clock::time_point time;
};

struct Event : Object {
  bool is_counted() const override { return false; }

  std::shared_ptr<Context> context;
  bool is_timed = false;
  std::shared_ptr<Record> record;
};

struct Graph : Object {
  std::vector<Operation> operations;
};
struct ExecutableGraph : Object {
  std::vector<Operation> operations;
};

void work_off(const std::shared_ptr<Stream>& stream) {
  // Lets operations gather, so that a missing wait shows.
  std::this_thread::sleep_for(std::chrono::microseconds(20));
  const std::lock_guard lock(state_mutex());
  while (!stream->waiting.empty()) {
    if (stream->context->fault == CUDA_SUCCESS) stream->waiting.front()();
    stream->waiting.pop_front();
    ++stream->completed;
    --stream->context->unfinished;
    progress().notify_all();
  }
}

void require_sound(const Context& context) { require(context.fault == CUDA_SUCCESS, context.fault); }

void answer_query(const Context& context, bool is_done) {
  ++query_count();
  require_sound(context);
  require(is_done, CUDA_ERROR_NOT_READY);
}

/// Polling is no step of its own: how often it happens depends on timing.
template <class Query>
CUresult enter_query(const Query& query) {
  const CUresult result = enter_surely(query);
  return result == CUDA_SUCCESS ? enter([] {}) : result;
}

}  // namespace

void Stream::enqueue(Operation operation) {
  require_sound(*context);
  if (captured) return captured->push_back(std::move(operation));
  waiting.push_back(std::move(operation));
  ++enqueued;
  ++context->unfinished;
  if (waiting.size() == 1) std::thread(work_off, shared_from_this()).detach();
}

void Stream::refuse_if_capturing() {
  capture_is_spoiled = captured.has_value();
  require(!captured, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

void Stream::synchronize() {
  refuse_if_capturing();
  progress().wait(state_mutex(), [this, goal = enqueued] { return completed >= goal; });
  require_sound(*context);
}

std::shared_ptr<Stream> get_stream(CUstream handle) {
  if (handle && handle != CU_STREAM_LEGACY) return get<Stream>(handle);
  const auto context = current_context();
  if (!context->default_stream) (context->default_stream = std::make_shared<Stream>())->context = context;
  return context->default_stream;
}

extern "C" {

CUresult cuStreamCreate(CUstream* handle, unsigned) {
  return enter([&] {
    const auto stream = std::make_shared<Stream>();
    stream->context = current_context();
    publish(stream, handle);
  });
}

CUresult cuStreamCreateWithPriority(CUstream* handle, unsigned flags, int) {
  return cuStreamCreate(handle, flags);
}

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return enter([&] {
    current_context();
    *least = 0;
    *greatest = -1;
  });
}

CUresult cuStreamDestroy(CUstream handle) { return destroy<Stream>(handle); }

CUresult cuStreamGetCtx(CUstream handle, CUcontext* context) {
  return enter([&] { *context = get_stream(handle)->context->handle; });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return enter_surely([&] { get_stream(handle)->synchronize(); });
}

CUresult cuStreamQuery(CUstream handle) {
  return enter_query([&] {
    const auto stream = get_stream(handle);
    stream->refuse_if_capturing();
    answer_query(*stream->context, stream->waiting.empty());
  });
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event, unsigned flags) {
  return enter([&] {
    forbid(flags != 0, CUDA_ERROR_INVALID_VALUE, "a wait has flags outside a capture");
    const auto stream = get_stream(handle);
    const auto record = get<Event>(event)->record;
    if (!record) return;
    stream->refuse_if_capturing();
    stream->enqueue([record] { progress().wait(state_mutex(), [&] { return record->is_reached(); }); });
  });
}

CUresult cuLaunchHostFunc(CUstream handle, CUhostFn function, void* data) {
  return enter([&] {
    get_stream(handle)->enqueue([=] {
      const Unlocked unlocked;
      function(data);
    });
  });
}

CUresult cuEventCreate(CUevent* handle, unsigned flags) {
  return enter([&] {
    const auto event = std::make_shared<Event>();
    event->context = current_context();
    event->is_timed = (flags & CU_EVENT_DISABLE_TIMING) == 0;
    publish(event, handle);
  });
}

CUresult cuEventDestroy(CUevent handle) { return destroy<Event>(handle); }

CUresult cuEventRecord(CUevent handle, CUstream on) {
  return enter([&] {
    const auto event = get<Event>(handle);
    const auto stream = get_stream(on);
    forbid(event->context != stream->context, CUDA_ERROR_INVALID_HANDLE,
           "an event is recorded in another context");
    if (stream->captured) return;
    const auto record = std::make_shared<Record>(Record{stream, stream->enqueued + 1, {}});
    stream->enqueue([record] { record->time = Clock::now(); });
    event->record = record;
  });
}

CUresult cuEventQuery(CUevent handle) {
  return enter_query([&] {
    const auto event = get<Event>(handle);
    answer_query(*event->context, !event->record || event->record->is_reached());
  });
}

CUresult cuEventSynchronize(CUevent handle) {
  return enter([&] {
    const auto event = get<Event>(handle);
    progress().wait(state_mutex(), [record = event->record] { return !record || record->is_reached(); });
    require_sound(*event->context);
  });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return enter([&] {
    const auto time_of = [](CUevent handle) {
      const auto event = get<Event>(handle);
      forbid(!event->is_timed || !event->record, CUDA_ERROR_INVALID_HANDLE, "an event has no time");
      require(event->record->is_reached(), CUDA_ERROR_NOT_READY);
      return event->record->time;
    };
    *milliseconds = std::chrono::duration<float, std::milli>(time_of(end) - time_of(start)).count();
  });
}

CUresult cuStreamBeginCapture(CUstream handle, CUstreamCaptureMode) {
  return enter([&] {
    const auto stream = get<Stream>(handle);
    forbid(stream->captured.has_value(), CUDA_ERROR_ILLEGAL_STATE, "a stream is captured twice");
    stream->captured.emplace();
  });
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph* out) {
  return enter([&] {
    const auto stream = get<Stream>(handle);
    forbid(!stream->captured, CUDA_ERROR_ILLEGAL_STATE, "a stream is not being captured");
    const auto graph = std::make_shared<Graph>();
    graph->operations = std::exchange(stream->captured, std::nullopt).value_or(std::vector<Operation>());
    *out = nullptr;
    require(!std::exchange(stream->capture_is_spoiled, false), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    publish(graph, out);
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* out, CUgraph graph, unsigned long long) {
  return enter([&] {
    const auto executable = std::make_shared<ExecutableGraph>();
    executable->operations = get<Graph>(graph)->operations;
    publish(executable, out);
  });
}

CUresult cuGraphLaunch(CUgraphExec graph, CUstream handle) {
  return enter([&] {
    for (const Operation& operation : get<ExecutableGraph>(graph)->operations)
      get_stream(handle)->enqueue(operation);
  });
}

CUresult cuGraphDestroy(CUgraph graph) { return destroy<Graph>(graph); }
CUresult cuGraphExecDestroy(CUgraphExec graph) { return destroy<ExecutableGraph>(graph); }

}  // extern "C"
}  // namespace cuda_test_driver
