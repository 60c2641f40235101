#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include <sycl/atomic_ref.hpp>
#include <sycl/detail/collectives.hpp>
#include <sycl/detail/index_walk.hpp>
#include <sycl/detail/kernel_closure.hpp>
#include <sycl/detail/this_work_item.hpp>
#include <sycl/detail/work_item.hpp>

/// The entry points of kernels in sluice-c++'s device passes. core/kernel/device_grid.cpp lays out the
/// grids that they expect.
namespace sycl::detail {

template <int Dimensions>
id<Dimensions> from_axes(std::size_t (*read)(int axis)) noexcept {
  id<Dimensions> index;
  index[Dimensions - 1] = read(0);
  if constexpr (Dimensions > 1) index[Dimensions - 2] = read(1);
  if constexpr (Dimensions > 2) index[0] = read(2);
  return index;
}

/// Where the calling work-item is in the grid.
template <int Dimensions>
struct grid_position {
  explicit grid_position(const device_launch& launch) noexcept
      : local(from_axes<Dimensions>(local_id_on)), groups(index_from<range<Dimensions>>(launch.groups)) {
    const id<Dimensions> size = from_axes<Dimensions>(local_size_on);
    local_size[0] = size[0];
    local_size[Dimensions / 2] = size[Dimensions / 2];
    local_size[Dimensions - 1] = size[Dimensions - 1];
#if defined(__NVPTX__)
    // CUDA allows only 65,535 groups on the other axes, so all lie on the first.
    auto linear = static_cast<std::uint32_t>(group_id_on(0));
    for (int d = Dimensions - 1; d > 0; --d) {
      group[d] = linear % static_cast<std::uint32_t>(groups[d]);
      linear /= static_cast<std::uint32_t>(groups[d]);
    }
    group[0] = linear;
    global = group * size + local;
#else
    group = from_axes<Dimensions>(group_id_on);
    global = from_axes<Dimensions>(global_id_on);
#endif
  }

  id<Dimensions> local;
  range<Dimensions> local_size;
  id<Dimensions> group;
  range<Dimensions> groups;
  id<Dimensions> global;
};

/// One work-item's partial results for a reduction.
template <typename Reduction>
class device_accumulator {
  using partial = typename Reduction::partial;

 public:
  /// The groups' totals lie at `offset` in records of `stride` bytes.
  device_accumulator(const Reduction& variable, const device_launch& launch, std::size_t offset,
                     std::size_t stride)
      : variable_(variable),
        totals_(launch.reduction_scratch + device_launch::totals_offset + offset),
        stride_(stride) {
    for (std::size_t i = 0; i < Reduction::extent; ++i) new (&sums_.values[i]) partial(variable.how.start());
  }

  auto reducer() {
    return index_factory::make<typename Reduction::reducer_type>(variable_.how, &sums_.values[0]);
  }

  void store_group_total(const work_item_place& place) {
    for (std::size_t i = 0; i < Reduction::extent; ++i) {
      const partial total = add_up(place, sums_.values[i], variable_.how.operation);
      if (place.item == 0) new (&totals_of(place.group)[i]) partial(total);
    }
  }

  /// With no groups, only takes part in the barriers.
  void finish(const work_item_place& place, std::size_t groups) {
    for (std::size_t i = 0; i < Reduction::extent; ++i) {
      partial sum = variable_.how.start();
      for (std::size_t g = place.item; g < groups; g += place.group_size) {
        sum.add(totals_of(g)[i], variable_.how.operation);
      }
      const partial total = add_up(place, sum, variable_.how.operation);
      if (place.item == 0 && groups != 0) variable_.finish(i, total);
    }
  }

 private:
  partial* totals_of(std::size_t group) const {
    return reinterpret_cast<partial*>(totals_ + group * stride_);
  }

  union uninitialized {
    uninitialized() {}
    ~uninitialized() {}
    partial values[Reduction::extent];
  };

  const Reduction& variable_;
  std::byte* totals_;
  std::size_t stride_;
  uninitialized sums_;
};

/// Each group stores its totals, and the one that does so last adds them up in a fixed order: a reduction is
/// one launch, and gives the same result every time.
template <typename... Accumulators>
void finish_reductions(const work_item_place& place, std::size_t groups, const device_launch& launch,
                       Accumulators&... sums) {
  (sums.store_group_total(place), ...);
  atomic_ref<std::uint32_t, memory_order::acq_rel, memory_scope::device> finished(
      *reinterpret_cast<std::uint32_t*>(launch.reduction_scratch));
  const std::uint32_t earlier = place.item == 0 ? finished.fetch_add(1) : 0;
  const bool is_last = detail::broadcast(place, earlier, 0) == groups - 1;
  // Other groups go through the barriers too, with nothing to add: CPU drivers mishandle barriers in
  // branches.
#if defined(__NVPTX__)
  if (!is_last) return;
#endif
  if (is_last) atomic_fence(memory_order::acquire, memory_scope::device);
  (sums.finish(place, is_last ? groups : 0), ...);
  if (is_last && place.item == 0) finished.store(0, memory_order::relaxed);
}

template <typename Closure, typename Indices>
struct device_body;

template <kernel_form Form, typename Position, typename Kernel, typename... Reductions, std::size_t... Index>
struct device_body<kernel_closure<Form, Position, Kernel, Reductions...>, std::index_sequence<Index...>> {
  using closure_type = kernel_closure<Form, Position, Kernel, Reductions...>;

  static void run(const closure_type& closure, const device_launch& launch) {
    if constexpr (Form == kernel_form::single_task) {
      closure.kernel();
    } else {
      run_with(closure.kernel, launch,
               device_accumulator<Reductions>(slot_at<Index>(closure), launch, offset_of_total(Index),
                                              closure_type::reduction_bytes)...);
    }
  }

 private:
  static constexpr std::size_t offset_of_total([[maybe_unused]] std::size_t index) {
    return ((Index < index ? Reductions::total_bytes : 0) + ... + 0);
  }

  template <typename... Accumulators>
  static void run_with(const Kernel& kernel, const device_launch& launch, Accumulators&&... sums) {
    constexpr int dimensions = Position::dimensions;
    using extent = range<dimensions>;
    using index = id<dimensions>;
    const auto global = index_from<extent>(launch.global);
    const auto offset = index_from<index>(launch.offset);
    bool synchronized = false;

    if constexpr (Form == kernel_form::range && sizeof...(sums) != 0) {
      // A fixed number of groups, along one axis, whose work-items take many indices each.
      const work_item_place place{group_id_on(0), local_id_on(0), local_size_on(0), &synchronized};
      const std::size_t count = global.size();
#if defined(__NVPTX__)
      const std::size_t step = place.group_size * launch.groups[0];
      const std::size_t begin = place.group * place.group_size;
      const std::size_t end = count;
#else
      const std::size_t step = place.group_size;
      const std::size_t share = (count / (step * launch.groups[0]) + 1) * step;
      const std::size_t begin = place.group * share;
      const std::size_t end = begin + share < count ? begin + share : count;
#endif
      for (std::size_t i = begin + place.item; i < end; i += step) {
        call_kernel(kernel, make_position<Position>(delinearize(i, global), global, offset),
                    sums.reducer()...);
      }
      finish_reductions(place, launch.groups[0], launch, sums...);
#if defined(__NVPTX__)
    } else if constexpr (Form == kernel_form::range && dimensions == 1) {
      // The grid may be a fraction of a large range.
      const std::size_t step = local_size_on(0) * launch.groups[0];
#pragma nounroll
      for (std::size_t i = group_id_on(0) * local_size_on(0) + local_id_on(0); i < global[0]; i += step) {
        call_kernel(kernel, make_position<Position>(index(i), global, offset));
      }
#endif
    } else if constexpr (Form == kernel_form::range) {
      // The grid is rounded up to whole groups.
      const index at = grid_position<dimensions>(launch).global;
      if (at[0] < global[0] && at[dimensions / 2] < global[dimensions / 2] &&
          at[dimensions - 1] < global[dimensions - 1]) {
        call_kernel(kernel, make_position<Position>(at, global, offset));
      }
    } else if constexpr (Form == kernel_form::nd_range) {
      const grid_position<dimensions> at(launch);
      const auto g =
          index_factory::make<group<dimensions>>(at.group, at.groups, at.local, at.local_size, &synchronized);
      // An empty range gets one work-item, which initializes the reduction variables.
      if (sizeof...(sums) == 0 || global.size() != 0) {
        call_kernel(kernel, entered(index_factory::make<Position>(g, at.global, offset)), sums.reducer()...);
      }
      if constexpr (sizeof...(sums) != 0) finish_reductions(place_of(g), at.groups.size(), launch, sums...);
    } else {
      // One work-item runs the whole group, which makes the variables of work-group scope shared.
      const grid_position<dimensions> at(launch);
      private_arena arena{launch.private_begin, launch.private_end};
      call_kernel(kernel, index_factory::make<Position>(at.group, at.groups, index(),
                                                        index_from<extent>(launch.local), nullptr, &arena));
    }
  }
};

/// A closure reaches the device as bytes, whether or not C++ would copy it trivially.
template <typename Closure>
struct closure_bytes {
  alignas(Closure) unsigned char bytes[sizeof(Closure)];
};

#if defined(__NVPTX__)
using local_memory_argument = std::uint32_t;
#else
using local_memory_argument = __attribute__((opencl_local)) char*;
#endif

template <typename Symbol, typename Closure>
[[clang::sycl_kernel_entry_point(Symbol)]] void device_entry(closure_bytes<Closure> closure,
                                                             device_launch launch, local_memory_argument) {
  device_body<Closure, typename Closure::reduction_indices>::run(reinterpret_cast<const Closure&>(closure),
                                                                 launch);
}

}  // namespace sycl::detail
