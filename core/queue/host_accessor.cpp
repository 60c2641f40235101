#include <algorithm>

#include "core/queue/recorder.hpp"
#include "core/runtime/checker.hpp"
#include "core/runtime/failure.hpp"
#include "core/runtime/runtime.hpp"
#include "core/storage/extents.hpp"
#include "core/storage/memory_object.hpp"
#include "graph/about_to_wait.hpp"

namespace sycl::detail {

namespace graph = sluice::graph;
namespace memory = sluice::memory;

namespace {

class host_accessor_work final : public graph::AccessorHold {
 public:
  explicit host_accessor_work(const memory::Requirement& requirement)
      : record_(*requirement.record), mode_(requirement.mode), bytes_(requirement.box.bytes()) {}

  void describe(graph::Description& description) const override {
    description.facts.memory = record_.id();
    description.facts.bytes = bytes_;
    description.facts.access = mode_;
    description.subject = record_.label();
    description.memory_name = record_.name();
  }

 private:
  memory::Record& record_;
  graph::AccessMode mode_;
  std::size_t bytes_;
};

/// What the copies of a host accessor share.
struct host_hold {
  ~host_hold() {
    if (node) node->release_hold();
  }

  std::shared_ptr<memory_object> object;
  graph::CommandRef node;
};

}  // namespace

std::shared_ptr<void> hold_on_host(const access_request& request, source_location where) {
  memory::Requirement requirement = requirement_of(request, where);
  recorder::refuse_host_access(*requirement.record);
  // If the wait below throws, the accessor will never write, so nothing may have been discarded for it.
  if (requirement.mode == graph::AccessMode::discard && graph::throws_on_block()) {
    requirement.mode = graph::AccessMode::write;
  }

  auto hold = std::make_shared<host_hold>();
  hold->object = request.core.object->shared_from_this();
  {
    const sluice::ObservedSubmission observed(graph::SubmissionKind::host_accessor);
    std::optional<graph::AboutToWait> waits;
    memory::Submission submission(nullptr, requirement.where);
    graph::CommandRef node = submission.create(graph::CommandKind::empty);
    node->emplace_work<host_accessor_work>(requirement);
    node->hold();
    const auto turn = sluice::check_submission(*node, {.requirements = {&requirement, 1}});
    memory::Record::submit(*node, {&requirement, 1}, submission);
    hold->node = std::move(node);
    // For a lone download. Several overlap on the pool's threads, and an observer is to see the wait.
    const auto is_copy = [](const graph::NodeRef& each) { return each->kind() == graph::CommandKind::copy; };
    if (std::ranges::count_if(submission.entered(), is_copy) == 1 && !graph::observer() &&
        !graph::throws_on_block())
      waits.emplace();
  }

  const graph::NodeRef awaited(*hold->node);
  wait_or_throw(
      {&awaited, 1},
      {.kind = graph::WaitKind::host_accessor, .where = requirement.where, .port = graph::Port::begun});
  if (const graph::FailureRef& failure = awaited->failure()) {
    failure->acknowledge();
    throw stopped_by(*failure,
                     fmt::format("{} is not available to a host accessor", requirement.record->label()));
  }
  return hold;
}

}  // namespace sycl::detail
