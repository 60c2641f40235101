#pragma once

#include <string>
#include <vector>

#include <sycl/detail/kernel_launch.hpp>

#include "core/checker/mark.hpp"

namespace sluice::check {

/// Which work-item of a launch a stamp belongs to. A range has one stamp for each work-item. A work-group has
/// a row of stamps, one for each of its work-items, for every stretch between barriers.
class WorkItems {
 public:
  WorkItems(sycl::detail::kernel_form form, const sycl::detail::launch_shape& shape, Stamp first);

  sycl::detail::kernel_form form() const { return form_; }
  bool has_groups() const { return shape_.local[0] != 0; }
  Stamp first() const { return first_; }
  std::size_t group_size() const { return group_size_; }

  void add_group(std::size_t group, Stamp first);
  /// For a hierarchical kernel with more logical work-items than a row has.
  void forget_items() { knows_items_ = false; }
  /// Later stamps belong to no work-item. Forgets work-groups that would take much memory to tell apart.
  void close(Stamp end);

  /// Such as "work-item {3} of work-group {0}"; empty if the stamp is of none, or that is forgotten.
  std::string name_of(Stamp stamp) const;
  std::string name_in_group(std::size_t item) const;
  std::string name_of_group(std::size_t group) const;

 private:
  /// Consecutive work-groups that take equally many stamps.
  struct Run {
    Stamp first;
    std::size_t group;
    std::size_t groups = 1;
    Stamp stride = 0;
  };

  sycl::detail::kernel_form form_;
  sycl::detail::launch_shape shape_;
  Stamp first_;
  Stamp end_ = UINT64_MAX;
  std::size_t group_size_ = 1;
  bool knows_items_ = true;
  std::vector<Run> runs_;
};

}  // namespace sluice::check
