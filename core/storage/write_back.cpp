#include "core/storage/write_back.hpp"

#include <cstring>

#include "core/runtime/failure.hpp"
#include "core/runtime/runtime.hpp"
#include "graph/wait.hpp"
#include "support/log.hpp"

namespace sycl::detail {

namespace graph = sluice::graph;
namespace memory = sluice::memory;

void finish_or_defer(std::function<void()> finish) {
  if (!graph::Command::tearing_down()) return finish();
  sluice::run_in_background(std::move(finish));
}

void wait_until_idle(memory::Record& record) {
  do {
    if (const auto leaves = record.leaves(); !leaves.empty()) {
      graph::wait(leaves, {.kind = graph::WaitKind::destructor, .where = record.where()});
    }
  } while (!record.forget_failures());
}

void write_back(memory::Record& record, memory::Site* site, memory::ByteRange range,
                const final_data& destination, std::mutex* mutex) {
  graph::CommandRef reader;
  try {
    const sluice::ObservedSubmission observed(graph::Submission::copy_back);
    memory::Submission submission(nullptr, record.where());
    // An idle object that is current already needs no command at all.
    if (!record.current_at(site) || !record.leaves().empty()) {
      const memory::Requirement requirement{
          &record, site, graph::AccessMode::read, range, memory::Box::of(range), record.where()};
      graph::CommandRef command = submission.create(graph::CommandKind::empty);
      command->hold();
      memory::Record::submit(*command, {&requirement, 1}, submission);
      reader = std::move(command);
    }
  } catch (...) {
    return sluice::log::error("{} was not written back: {}", record.label(),
                              message_of(std::current_exception()));
  }

  std::exception_ptr error;
  if (reader) {
    graph::wait(*reader,
                {.kind = graph::WaitKind::destructor, .where = record.where(), .port = graph::Port::begun});
    if (reader->failure()) error = reader->failure()->error();
  }
  try {
    const auto lock = mutex ? std::unique_lock(*mutex) : std::unique_lock<std::mutex>();
    const std::byte* content = record.host_data() + range.begin;
    if (!error && destination.write) destination.write(content, range.size());
    if (!error && destination.address && destination.address != content) {
      std::memmove(destination.address, content, range.size());
    }
  } catch (...) {
    error = std::current_exception();
  }
  if (reader) reader->release_hold();
  if (error) sluice::log::error("{} was not written back: {}", record.label(), message_of(error));
}

graph::CommandRef retire(std::shared_ptr<memory::Record> record) {
  memory::Submission submission(nullptr, record->where());
  // The submission arms the release only after this reference has gone.
  return std::exchange(record, nullptr)->retire(submission);
}

}  // namespace sycl::detail
