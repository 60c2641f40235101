#include "core/queue/host_work.hpp"

#include <algorithm>
#include <cfenv>

#include "core/runtime/errors.hpp"

namespace sycl::detail {
namespace {

std::uint64_t identity_of(const native_scope::bound_memory& memory) { return memory.core.identity.bits(); }

void run_host_task(host_function call, void* closure, const native_scope* scope) {
  std::exception_ptr error;
  try {
    call(closure, scope);
  } catch (...) {
    error = std::current_exception();
  }
  fesetmode(FE_DFL_MODE);  // The thread's next task must not inherit this one's rounding.
  if (error) throw sluice::graph::Mishap{error};
}

}  // namespace

native_scope::native_scope(command_group& group)
    : context_(group.queue().context()),
      device_(group.queue().device()),
      lane_(group.queue().lanes() ? group.queue().lanes()->home() : nullptr),
      stream_(lane_ ? &lane_->stream() : nullptr) {
  for (std::size_t index = 0; index < group.accesses().size(); ++index) {
    const sluice::memory::Requirement& requirement = group.requirements()[index];
    if (group.accesses()[index].where == target::host_task) continue;
    memory_.push_back({group.accesses()[index].core, &requirement.record->allocation_at(requirement.site),
                       requirement.extent});
  }
  std::ranges::sort(memory_, {}, identity_of);
}

const native_scope::bound_memory& native_scope::memory_of(const access_core& accessor) const {
  const auto found = std::ranges::lower_bound(memory_, accessor.identity.bits(), {}, identity_of);
  if (found == memory_.end() || identity_of(*found) != accessor.identity.bits())
    fail(errc::invalid, "the accessor is no device accessor of this command group");
  return *found;
}

void host_task_work::run(sluice::backend::Stream*) { run_host_task(call_, closure_.address(), nullptr); }

void native_work::run(sluice::backend::Stream* stream) {
  scope_.context()->native()->with_current(scope_.device().native(), [&] {
    if (!stream) return run_host_task(call_, closure_.address(), &scope_);
    scope_.enqueue_on(*stream);
    stream->note_native_work();
    try {
      call_(closure_.address(), &scope_);
    } catch (...) {
      stream->note_native_work();
      throw;
    }
    stream->note_native_work();
  });
}

void native_work::describe(sluice::graph::Description& description) const {
  if (description.facts.kind != sluice::graph::CommandKind::kernel) return;
  description.facts.device = &scope_.device().native();
  description.name = "native command";
}

}  // namespace sycl::detail
