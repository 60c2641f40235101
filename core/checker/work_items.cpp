#include "core/checker/work_items.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace sluice::check {
namespace {

using Extents = std::size_t[3];

std::string id_text(std::size_t linear, int dimensions, const Extents& extents, const Extents& offset = {}) {
  std::array<std::size_t, 3> id{};
  for (int d = dimensions - 1; d >= 0; linear /= extents[d--]) id[d] = offset[d] + linear % extents[d];
  return fmt::format("{{{}}}", fmt::join(id.begin(), id.begin() + dimensions, ", "));
}

}  // namespace

WorkItems::WorkItems(sycl::detail::kernel_form form, const sycl::detail::launch_shape& shape, Stamp first)
    : form_(form), shape_(shape), first_(first) {
  for (int d = 0; has_groups() && d != shape.dimensions; ++d) group_size_ *= shape.local[d];
}

void WorkItems::add_group(std::size_t group, Stamp first) {
  if (!runs_.empty()) {
    Run& run = runs_.back();
    if (run.groups == 1) run.stride = first - run.first;
    if (first == run.first + run.groups * run.stride) return static_cast<void>(++run.groups);
  }
  runs_.push_back({first, group});
}

void WorkItems::close(Stamp end) {
  constexpr std::size_t most_runs_kept = 8;
  end_ = end;
  if (runs_.size() > most_runs_kept) runs_ = std::vector<Run>();
}

std::string WorkItems::name_of(Stamp stamp) const {
  if (stamp < first_ || stamp >= end_ || form_ == sycl::detail::kernel_form::single_task) return {};
  if (!has_groups())
    return "work-item " + id_text(stamp - first_, shape_.dimensions, shape_.global, shape_.offset);
  const auto later = std::ranges::upper_bound(runs_, stamp, {}, &Run::first);
  if (later == runs_.begin()) return {};
  const Run& run = later[-1];
  const std::size_t within = run.groups == 1 ? 0 : std::min((stamp - run.first) / run.stride, run.groups - 1);
  const std::string group = name_of_group(run.group + within);
  return knows_items_ ? name_in_group((stamp - first_) % group_size_) + " of " + group : group;
}

std::string WorkItems::name_in_group(std::size_t item) const {
  return "work-item " + id_text(item, shape_.dimensions, shape_.local);
}

std::string WorkItems::name_of_group(std::size_t group) const {
  Extents groups{1, 1, 1};
  for (int d = 0; d != shape_.dimensions; ++d) groups[d] = shape_.global[d] / shape_.local[d];
  return "work-group " + id_text(group, shape_.dimensions, groups);
}

}  // namespace sluice::check
