#include "core/platform/errors.hpp"
#include "core/queue/queue_errors.hpp"
#include "core/queue/runtime.hpp"
#include "core/replay/recorded_graph.hpp"
#include "core/storage/buffer_impl.hpp"
#include "core/storage/extents.hpp"
#include "graph/wait.hpp"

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

access_identity access_identity::next(kind of, bool no_init) noexcept {
  constexpr std::uint64_t block = 4096;
  static std::atomic<std::uint64_t> taken{0};
  static thread_local std::uint64_t serial = 0;
  if (serial % block == 0) serial = taken.fetch_add(block, std::memory_order_relaxed);
  access_identity identity;
  identity.bits_ = (signature | static_cast<std::uint64_t>(of)) << kind_shift | (no_init ? no_init_bit : 0) |
                   serial++ % no_init_bit;
  return identity;
}

[[gnu::flatten]] access_core open_access(buffer_impl& buffer, const access_shape& shape, access_mode mode,
                                         access_identity::kind kind, const property_list& properties) {
  const bool no_init = properties.has_property<property::no_init>();
  if (no_init && mode == access_mode::read) fail(errc::invalid, "a read-only accessor cannot have no_init");
  check_bounds(shape, "an accessor");
  memory_object& object = *buffer.object();
  if (kind == access_identity::kind::placeholder) object.note_placeholder();
  return {object.record().host_data() + buffer.extent().begin + box_of(shape).offset,
          access_identity::next(kind, no_init), &object};
}

std::shared_ptr<void> hold_on_host(const access_request& request, source_location where) {
  memory::Requirement requirement = requirement_of(request, where);
  recorded_graph::refuse_host_access(*requirement.record);
  // If the wait below throws, the accessor will never write, so nothing may have been discarded for it.
  if (requirement.mode == graph::AccessMode::discard && graph::throws_on_block()) {
    requirement.mode = graph::AccessMode::write;
  }

  auto hold = std::make_shared<host_hold>();
  hold->object = request.core.object->shared_from_this();
  {
    const sluice::ObservedSubmission observed(graph::Submission::host_accessor);
    memory::Submission submission(nullptr, requirement.where);
    graph::CommandRef node = submission.create(graph::CommandKind::empty);
    node->emplace_work<host_accessor_work>(requirement);
    node->hold();
    memory::Record::submit(*node, {&requirement, 1}, submission);
    hold->node = std::move(node);
  }

  const graph::PassiveRef awaited(*hold->node);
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
