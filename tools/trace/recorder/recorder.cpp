// The subscriber that sluice-trace loads into the program.

#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <system_error>

#include "call_printer.hpp"
#include "writer.hpp"

namespace sluice::journal {
namespace {

/// Lends each thread a writer for as long as the thread lives. Never destroyed.
class Recorder {
 public:
  Recorder(const char* folder, std::uint64_t limit_bytes, const sluice_stream& stream)
      : file_(folder, limit_bytes, stream) {
    // Unlike a thread_local's destructor, this one is not run by exit(), after which events still come.
    pthread_key_create(&thread_end_, [](void* self) { static_cast<Recorder*>(self)->take_writer_back(); });
  }

  void record(const sluice_event& event) {
    if (!file_.recording()) return;
    if (writer_ || lend_writer()) writer_->record(event);
  }

  void abandon() { file_.abandon(); }

 private:
  bool lend_writer() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) {
      Chunk* chunk = file_.map_new_chunk();
      if (!chunk) return false;
      idle_.push_back(&writers_.emplace_back(file_, *chunk));
    }
    writer_ = idle_.back();
    idle_.pop_back();
    pthread_setspecific(thread_end_, this);
    writer_->serve_this_thread();
    return true;
  }

  void take_writer_back() {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(writer_);
    writer_ = nullptr;
  }

  static inline thread_local Writer* writer_ = nullptr;

  File file_;
  pthread_key_t thread_end_{};
  std::mutex mutex_;
  std::deque<Writer> writers_;
  std::vector<Writer*> idle_;
};

Recorder* recorder = nullptr;

void start_recorder(const sluice_stream& stream) {
  const char* folder = std::getenv(folder_variable);
  const char* limit = std::getenv(limit_variable);
  if (!folder || !limit) return;
  try {
    recorder = new Recorder(folder, std::strtoull(limit, nullptr, 10), stream);
    pthread_atfork(nullptr, nullptr, [] { recorder->abandon(); });
  } catch (const std::system_error& error) {
    std::fprintf(stderr, "sluice-trace: warning: %s; the program runs on untraced\n", error.what());
  }
}

}  // namespace
}  // namespace sluice::journal

uint32_t sluice_subscribe(const sluice_stream* stream, sluice_subscription* subscription) {
  using namespace sluice::journal;
  if (stream->kind == SLUICE_STREAM_GRAPH) start_recorder(*stream);
  if (recorder && (stream->kind == SLUICE_STREAM_GRAPH || stream->kind == SLUICE_STREAM_MEMORY)) {
    subscription->on_event = [](const sluice_event* event, void*) { recorder->record(*event); };
  }
  if (stream->kind == SLUICE_STREAM_DEBUG && std::getenv(calls_variable)) {
    static const int rank = stream->rank;
    subscription->on_event = [](const sluice_event* event, void*) { print_call(*event, rank); };
  }
  subscription->events_after_exit = 1;
  return SLUICE_SUBSCRIBER_VERSION;
}
