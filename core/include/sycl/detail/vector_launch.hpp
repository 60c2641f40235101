#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include <sycl/detail/host_launch.hpp>
#include <sycl/detail/this_work_item.hpp>
#include <sycl/detail/vector_builtins.hpp>
#include <sycl/reducer.hpp>

/// The entry points of kernels in the device pass for the TBB device.
namespace sycl::detail {

#if defined(__SLUICE_VECTOR_CODE__)

/// Where one loop over work-items adds up a reduction: a sum for each lane, so that vectors add at once.
template <typename Reduction>
class vector_accumulator {
  using partial = typename Reduction::partial;
  using combiner_type = typename Reduction::combiner_type;
  /// Otherwise the lanes take turns on the thread's partial results.
  static constexpr bool has_lanes = Reduction::reducer_type::dimensions == 0 && sizeof(partial) <= 256 &&
                                    std::is_trivially_destructible_v<partial>;

 public:
  /// What a work-item needs of it.
  struct handle {
    combiner_type how;
    partial* sums;
  };

  /// A work-item's own sum is a register, however often it combines.
  class item_sum {
   public:
    explicit item_sum(const handle& shared) : shared_(shared), sum_(shared.how.start()) {}
    item_sum(const item_sum&) = delete;
    item_sum& operator=(const item_sum&) = delete;
    ~item_sum() {
      if constexpr (has_lanes) shared_.sums[__sluice_lane()].add(sum_, shared_.how.operation);
    }

    auto reducer() {
      using reducer_type = typename Reduction::reducer_type;
      if constexpr (has_lanes) {
        return index_factory::make<reducer_type>(shared_.how, &sum_);
      } else {
        return index_factory::make<reducer_type>(shared_.how, shared_.sums, partial_owner::all_lanes);
      }
    }

   private:
    const handle& shared_;
    partial sum_;
  };

  vector_accumulator(const Reduction& variable, typename Reduction::host_partials& partials)
      : how_(variable.how), home_(partials.data()) {
    for (std::uint32_t lane = 0; has_lanes && lane != __sluice_lanes(); ++lane)
      new (&sums_.values[lane]) partial(how_.start());
  }
  vector_accumulator(const vector_accumulator&) = delete;
  vector_accumulator& operator=(const vector_accumulator&) = delete;
  ~vector_accumulator() {
    for (std::uint32_t lane = 0; has_lanes && lane != __sluice_lanes(); ++lane)
      home_->add(sums_.values[lane], how_.operation);
  }

  handle share() { return {how_, has_lanes ? sums_.values : home_}; }

 private:
  union uninitialized {
    uninitialized() {}
    ~uninitialized() {}
    alignas(64) alignas(partial) partial values[has_lanes ? most_lanes : 1];
  };

  combiner_type how_;
  partial* home_;
  uninitialized sums_;
};

template <typename Closure, typename Indices>
struct vector_launch;

template <kernel_form Form, typename Position, typename Kernel, typename... Reductions, std::size_t... Index>
struct vector_launch<kernel_closure<Form, Position, Kernel, Reductions...>, std::index_sequence<Index...>> {
  using closure_type = kernel_closure<Form, Position, Kernel, Reductions...>;
  using partials_type = pack<typename Reductions::host_partials...>;

  static void run(const host_job& job, [[maybe_unused]] void* partials, host_span span) {
    const auto& closure = *static_cast<const closure_type*>(job.closure);
    local_kernel<Kernel> kernel = closure.kernel;
    walk(kernel, job.shape, span,
         vector_accumulator<Reductions>(slot_at<Index>(closure),
                                        slot_at<Index>(*static_cast<partials_type*>(partials)))
             .share()...);
  }

 private:
  using extent = range<Position::dimensions>;
  using index = id<Position::dimensions>;

  static void walk(const Kernel& kernel, const launch_shape& shape, host_span span,
                   const typename vector_accumulator<Reductions>::handle&... sums) {
    const auto global = index_from<extent>(shape.global);
    const auto offset = index_from<index>(shape.offset);
    if constexpr (Form == kernel_form::range) {
      constexpr int last = Position::dimensions - 1;
      index start = span.begin == 0 ? index() : delinearize(span.begin, global);
      for (std::size_t left = span.end - span.begin; left != 0;) {
        extent row = extent::filled(1);
        row[last] = global[last] - start[last] < left ? global[last] - start[last] : left;
        if (row[last] > longest_row) row[last] = longest_row;
        for_each_work_item(row, start + offset, kernel, [=](const Kernel& own) {
          call_kernel(own,
                      make_position<Position>(on_axes<index>(__sluice_global_id) - offset, global, offset),
                      typename vector_accumulator<Reductions>::item_sum(sums).reducer()...);
        });
        left -= row[last];
        if ((start[last] += row[last]) == global[last]) next_row(start, global);
      }
    } else {
      using work_group = group<Position::dimensions>;
      const auto local = index_from<extent>(shape.local);
      const extent groups = global / local;
      index group_id = delinearize(span.begin, groups);
      for (std::size_t n = span.begin; n != span.end; ++n, next_index(group_id, groups)) {
        if constexpr (Form == kernel_form::hierarchical) {
          call_kernel(kernel, index_factory::make<work_group>(group_id, groups, index(), local, nullptr));
        } else {
          for_each_work_item(local, group_id * index(local) + offset, kernel, [=](const Kernel& own) {
            bool synchronized = false;
            const auto g =
                index_factory::make<work_group>(group_id, groups, on_axes<index>(__sluice_local_id),
                                                on_axes<extent>(__sluice_local_size), &synchronized);
            call_kernel(own,
                        entered(index_factory::make<Position>(g, on_axes<index>(__sluice_global_id) - offset,
                                                              offset)),
                        typename vector_accumulator<Reductions>::item_sum(sums).reducer()...);
          });
        }
      }
    }
  }
};

#else

/// Without optimization, and under a sanitizer, work-items take turns as they do in the host pass.
template <typename Closure, typename Indices>
using vector_launch = host_launch<Closure, Indices>;

#endif

template <typename Symbol, typename Closure>
[[clang::sycl_kernel_entry_point(Symbol)]] void device_entry(const host_job* job, void* partials,
                                                             const host_span* span) {
  if constexpr (Closure::form == kernel_form::single_task) {
    static_cast<const Closure*>(job->closure)->kernel();
  } else {
    vector_launch<Closure, typename Closure::reduction_indices>::run(*job, partials, *span);
  }
}

}  // namespace sycl::detail
