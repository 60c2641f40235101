#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <sycl/detail/checker_hooks.hpp>
#include <sycl/detail/host_execution.hpp>
#include <sycl/detail/index_walk.hpp>
#include <sycl/detail/kernel_closure.hpp>

namespace sycl::detail {

/// A local copy lets the compiler keep a kernel's captures in registers, whatever the kernel stores to.
template <typename Kernel>
using local_kernel = std::conditional_t<std::is_trivially_copyable_v<Kernel> && sizeof(Kernel) <= 1024,
                                        const Kernel, const Kernel&>;

/// The loops that run a kernel on the TBB device.
template <typename Closure, typename Indices>
struct host_launch;

template <kernel_form Form, typename Position, typename Kernel, typename... Reductions, std::size_t... Index>
struct host_launch<kernel_closure<Form, Position, Kernel, Reductions...>, std::index_sequence<Index...>> {
  using closure_type = kernel_closure<Form, Position, Kernel, Reductions...>;
  using partials_type = pack<typename Reductions::host_partials...>;

  static constexpr bool independent = (Reductions::keeps_items_independent && ...);
  /// A floating-point reduction vectorizes only if neighbouring work-items add to different sums.
  static constexpr std::size_t lanes =
      Form == kernel_form::range && independent && (Reductions::wants_lanes || ...) ? 64 : 1;

  /// Profilers show the name, which is part of the symbols of the loops.
  template <typename Name>
  static void launch(const void* erased, const launch_shape& shape) {
    const auto& closure = *static_cast<const closure_type*>(erased);
    if constexpr (Form == kernel_form::single_task) {
      closure.kernel();
    } else {
      static float unit_cost = 0;
      std::size_t units = shape.global[0] * shape.global[1] * shape.global[2];
      if (Form != kernel_form::range && units != 0) units = groups_of(shape).size();
      host_job job{erased, shape, units, unit_cost, nullptr};
      if constexpr (Form == kernel_form::range) {
        job.run = &run_items<Name>;
      } else {
        job.run = &run_groups<Name>;
        job.may_use_fibers = Form == kernel_form::nd_range;
      }
      if constexpr (sizeof...(Reductions) != 0) {
        (slot_at<Index>(closure).prepare_on_host(), ...);
        job.with_partials = &with_partials;
        job.merge = &merge;
      }
      run_host_job(job);
    }
  }

  static void run(const host_job& job, [[maybe_unused]] void* partials, host_span span) {
    local_kernel<Kernel> kernel = closure_of(job).kernel;
    walk(kernel, job.shape, span,
         typename Reductions::template host_accumulator<lanes>(
             slot_at<Index>(closure_of(job)), slot_at<Index>(*static_cast<partials_type*>(partials)),
             span.end - span.begin)...);
  }

 private:
  static const closure_type& closure_of(const host_job& job) {
    return *static_cast<const closure_type*>(job.closure);
  }

  static auto groups_of(const launch_shape& shape) {
    using extent = range<Position::dimensions>;
    return index_from<extent>(shape.global) / index_from<extent>(shape.local);
  }

  static void with_partials(const host_job& job, host_participant& participant) {
    partials_type partials{{typename Reductions::host_partials(slot_at<Index>(closure_of(job)))}...};
    take_part(participant, &partials);
  }

  static void merge(const host_job& job, void* partials) {
    (slot_at<Index>(*static_cast<partials_type*>(partials)).merge(slot_at<Index>(closure_of(job))), ...);
  }

  // Unrolling a kernel's short loops lets the loop over work-items vectorize. Around barriers it would only
  // add to what every fiber keeps on its stack.
  template <typename Name>
  SLUICE_KERNEL_LOOPS("version-loops-for-strides", "peel-loops")
  static void run_items(const host_job& job, void* partials, host_span span) {
    run(job, partials, span);
  }
  template <typename Name>
  SLUICE_KERNEL_LOOPS("version-loops-for-strides")
  static void run_groups(const host_job& job, void* partials, host_span span) {
    run(job, partials, span);
  }

  template <typename... Accumulators>
  static void walk(const Kernel& kernel, const launch_shape& shape, host_span span, Accumulators&&... sums) {
    using extent = range<Position::dimensions>;
    using index = id<Position::dimensions>;
    [[maybe_unused]] const auto offset = index_from<index>(shape.offset);

    if constexpr (Form == kernel_form::range) {
      const auto global = index_from<extent>(shape.global);
      walk_indices<independent, lanes>(
          global, span.begin, span.end, [&](const index& at, [[maybe_unused]] std::size_t lane) {
            call_kernel(kernel, make_position<Position>(at, global, offset), sums.reducer(lane)...);
            SLUICE_CHECK(next_work_item());
            return true;
          });
    } else {
      using work_group = group<Position::dimensions>;
      const auto local = index_from<extent>(shape.local);
      const extent groups = groups_of(shape);
      index group_id = delinearize(span.begin, groups);
      for (std::size_t n = span.begin; n != span.end; ++n, next_index(group_id, groups)) {
        if constexpr (Form == kernel_form::hierarchical) {
          SLUICE_CHECK(begin_work_item(n, 0));
          call_kernel(kernel, index_factory::make<work_group>(group_id, groups, index(), local, nullptr));
        } else {
          const bool whole = span.item == host_span::every_item;
          const index origin = group_id * index(local);
          bool synchronized = false;
          walk_indices<independent>(
              local, whole ? 0 : span.item, whole ? local.size() : span.item + 1,
              [&](const index& at, std::size_t) {
                SLUICE_CHECK(begin_work_item(n, linearize(at, local)));
                const auto g = index_factory::make<work_group>(group_id, groups, at, local, &synchronized);
                call_kernel(kernel, index_factory::make<Position>(g, origin + at, offset),
                            sums.reducer(0)...);
                return !synchronized;
              });
          if (synchronized && whole) finish_work_group();
        }
      }
    }
    (sums.flush(), ...);
  }
};

}  // namespace sycl::detail
