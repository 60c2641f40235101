#include "core/storage/write_back.hpp"

#include <cstring>

#include "core/runtime/checker.hpp"
#include "core/runtime/failure.hpp"
#include "core/runtime/runtime.hpp"
#include "graph/diagnosis.hpp"
#include "graph/wait.hpp"
#include "graph/worklist.hpp"
#include "support/log.hpp"
#include "support/sanitizers.hpp"

namespace sycl::detail {

namespace graph = sluice::graph;
namespace memory = sluice::memory;

namespace {

void report_lost_data(memory::Record& record, const graph::Failure& failure) {
  const exception error = stopped_by(failure, fmt::format("{} was not written back", record.label()));
  const graph::OriginRef origin = record.last_origin();
  if (!origin) return sluice::log::error("{}; no queue has used it, so it has no handler", error.what());
  origin->mailbox().report(std::make_exception_ptr(error));
}

}  // namespace

void finish_or_defer(memory::Record& record, std::function<void()> finish) {
  const bool in_the_way = graph::Worklist::is_destroying_work() ||
                          (graph::Command::current() && graph::depends_on_calling_thread(record.leaves()));
  in_the_way ? sluice::run_in_background(std::move(finish), record.leaves()) : finish();
}

void wait_until_idle(memory::Record& record) {
  do {
    if (const auto leaves = record.leaves(); !leaves.empty()) {
      graph::wait(leaves, {.kind = graph::WaitKind::destructor, .where = record.where()});
    }
  } while (!record.forget_failures());
  sluice::announce_handover();
  if (sluice::Checker* checker = sluice::checker()) checker->waited_for_memory(record.id());
}

void write_back(memory::Record& record, memory::Site* site, memory::ByteRange range,
                const final_data& destination, std::mutex* mutex) {
  graph::CommandRef reader;
  try {
    const sluice::ObservedSubmission observed(graph::SubmissionKind::copy_back);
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
    return report_lost_data(record, {std::current_exception(), "making room for it"});
  }

  graph::FailureRef failure;
  if (reader) {
    graph::wait(*reader,
                {.kind = graph::WaitKind::destructor, .where = record.where(), .port = graph::Port::begun});
    failure = reader->failure();
  }
  if (sluice::Checker* checker = sluice::checker()) checker->waited_for_memory(record.id());
  try {
    const auto lock = mutex ? std::unique_lock(*mutex) : std::unique_lock<std::mutex>();
    const std::byte* content = record.host_data() + range.begin;
    if (!failure && destination.write) destination.write(content, range.size());
    if (!failure && destination.address && destination.address != content) {
      std::memmove(destination.address, content, range.size());
    }
  } catch (...) {
    failure = new graph::Failure(std::current_exception(), "writing to its destination");
  }
  if (reader) reader->release_hold();
  if (failure) report_lost_data(record, *failure);
}

graph::CommandRef retire(std::shared_ptr<memory::Record> record) {
  memory::Submission submission(nullptr, record->where());
  // The submission arms the release only after this reference has gone.
  return std::exchange(record, nullptr)->retire(submission);
}

}  // namespace sycl::detail
