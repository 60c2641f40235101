#include "core/replay/step.hpp"

#include <algorithm>

#include "core/storage/memory_object.hpp"

namespace sycl::detail {

step::step(sluice::graph::CommandRef command, command_group& group)
    : command_(std::move(command)),
      description_(command_->describe()),
      requirements_(group.requirements().begin(), group.requirements().end()),
      on_host_(command_->route() == sluice::graph::Route::pool ||
               std::ranges::any_of(requirements_,
                                   [&](const auto& each) { return each.site != group.queue().site(); })) {
  command_->keep_as_recording();
  for (const declared_access& access : group.accesses()) {
    objects_.push_back(access.object);
    object_labels_.push_back(access.object->record().label());
  }
}

bool step::may_block(const sluice::backend::Stream& stream) const {
  return command_->work() && command_->work()->may_block(stream);
}

void step::prepare_for_recording(sluice::backend::Stream& stream) {
  const std::lock_guard lock(enqueueing_);
  if (command_->work()) command_->work()->prepare_for_recording(stream);
}

void step::run(sluice::backend::Stream* stream) {
  if (!command_->work()) return;
  const auto lock = stream ? std::unique_lock(enqueueing_) : std::unique_lock<std::mutex>();
  command_->work()->run(stream);
}

void step::check_result() {
  if (command_->work()) command_->work()->check_result();
}

}  // namespace sycl::detail
