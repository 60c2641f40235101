#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>

#include <sycl/atomic_ref.hpp>
#include <sycl/detail/collectives.hpp>
#include <sycl/detail/index_walk.hpp>
#include <sycl/detail/kernel_closure.hpp>
#include <sycl/detail/this_work_item.hpp>
#include <sycl/detail/work_item.hpp>
#include <sycl/reducer.hpp>

/// The entry points of kernels in sluice-c++'s device passes. core/kernel/device_grid.cpp lays out the
/// grids that they expect.
namespace sycl::detail {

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
    // CUDA allows only 65,535 groups on the other axes. Where that is too few, all lie on the first.
    const auto along_first = static_cast<std::uint32_t>(groups[Dimensions - 1]);
    if (Dimensions == 1 || __builtin_expect(__nvvm_read_ptx_sreg_nctaid_x() == along_first, 1)) {
      group = from_axes<Dimensions>(group_id_on);
    } else {
      auto linear = static_cast<std::uint32_t>(group_id_on(0));
      for (int d = Dimensions - 1; d > 0; --d) {
        group[d] = linear % static_cast<std::uint32_t>(groups[d]);
        linear /= static_cast<std::uint32_t>(groups[d]);
      }
      group[0] = linear;
    }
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

/// Where one reduction's totals lie in the scratch memory.
struct totals_layout {
  std::byte* shared;
  std::byte* of_first_group;
  std::size_t stride;
};

/// Work-groups whose linear ids are evenly spaced.
struct group_set {
  std::size_t first;
  std::size_t step;
  std::size_t count;
};

/// One work-item's partial results for a reduction.
template <typename Reduction>
class device_accumulator {
  using partial = typename Reduction::partial;

 public:
  device_accumulator(const Reduction& variable, const totals_layout& layout)
      : variable_(variable), totals_(layout.of_first_group), stride_(layout.stride) {
    for (std::size_t i = 0; i < Reduction::extent; ++i) new (&sums_.values[i]) partial(variable.how.start());
  }

  void start(const work_item_place&, bool /*is_empty*/) {}

  auto reducer() {
    return index_factory::make<typename Reduction::reducer_type>(variable_.how, &sums_.values[0]);
  }

  void store_group_total(const work_item_place& place) {
    for (std::size_t i = 0; i < Reduction::extent; ++i) {
      const partial total = add_up(place, sums_.values[i], variable_.how.operation);
      if (place.item == 0) new (&totals_of(place.group)[i]) partial(total);
    }
  }

  /// Replaces the totals of the first of these groups by those of them all.
  void merge(const work_item_place& place, const group_set& groups) {
    for (std::size_t i = 0; i < Reduction::extent; ++i) {
      const partial total = total_of(place, groups, i);
      if (place.item == 0) new (&totals_of(groups.first)[i]) partial(total);
    }
  }

  /// With no groups, only takes part in the barriers.
  void finish(const work_item_place& place, std::size_t groups) {
    for (std::size_t i = 0; i < Reduction::extent; ++i) {
      const partial total = total_of(place, {0, 1, groups}, i);
      if (place.item == 0 && groups != 0) variable_.finish(i, total);
    }
  }

 private:
  partial total_of(const work_item_place& place, const group_set& groups, std::size_t element) const {
    partial sum = variable_.how.start();
    for (std::size_t each = place.item; each < groups.count; each += place.group_size)
      sum.add(totals_of(groups.first + each * groups.step)[element], variable_.how.operation);
    return add_up(place, sum, variable_.how.operation);
  }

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

/// The partial results of a large span, which work-items combine into with atomics: those of the group in
/// local memory if they fit, or else those of the launch. `Index` keeps a kernel's reductions apart.
template <typename Reduction, std::size_t Index>
class shared_accumulator {
  using partial = typename Reduction::partial;
  static constexpr bool is_local = Reduction::shared_bytes <= 8192;

 public:
  shared_accumulator(const Reduction& variable, const totals_layout& layout)
      : variable_(variable), totals_(reinterpret_cast<partial*>(layout.shared)) {}

  void start(const work_item_place& place, bool is_empty) {
    if (is_empty) set_to_identity(place, totals_);
    if constexpr (is_local) {
      set_to_identity(place, sums());
      work_group_barrier(place, memory_scope::work_group);
    }
  }

  auto reducer() {
    return index_factory::make<typename Reduction::reducer_type>(variable_.how, sums(),
                                                                 partial_owner::all_work_items);
  }

  void store_group_total(const work_item_place& place) {
    if constexpr (is_local) {
      work_group_barrier(place, memory_scope::work_group);
      using bits = bits_t<partial>;
      for (std::size_t i = place.item; i < Reduction::extent; i += place.group_size) {
        const partial sum = sums()[i];
        if (sycl::bit_cast<bits>(sum) != sycl::bit_cast<bits>(variable_.how.start()))
          detail::combine_atomically(&totals_[i].value, *sum, variable_.how.operation);
      }
    }
    work_group_barrier(place, memory_scope::device);
  }

  void merge(const work_item_place&, const group_set&) {}

  void finish(const work_item_place& place, std::size_t groups) {
    for (std::size_t i = place.item; groups != 0 && i < Reduction::extent; i += place.group_size)
      variable_.finish(i, totals_[i]);
  }

 private:
  partial* sums() const {
    if constexpr (is_local) {
      return static_cast<partial*>(static_local_memory<Reduction::shared_bytes, shared_accumulator>());
    } else {
      return totals_;
    }
  }

  void set_to_identity(const work_item_place& place, partial* values) const {
    for (std::size_t i = place.item; i < Reduction::extent; i += place.group_size)
      new (values + i) partial(variable_.how.start());
  }

  const Reduction& variable_;
  partial* totals_;
};

template <typename Reduction, std::size_t Index>
using accumulator_for = std::conditional_t<Reduction::is_shared, shared_accumulator<Reduction, Index>,
                                           device_accumulator<Reduction>>;

/// Counts the calling group at one of the scratch memory's counters. The last of so many sees what the others
/// have stored, and leaves the counter at zero.
inline bool arrives_last(const work_item_place& place, const device_launch& launch, std::size_t counter,
                         std::size_t groups) {
  atomic_ref<std::uint32_t, memory_order::acq_rel, memory_scope::device> arrived(
      reinterpret_cast<std::uint32_t*>(launch.reduction_scratch)[counter]);
  const std::uint32_t earlier = place.item == 0 ? arrived.fetch_add(1) : 0;
  const bool is_last = detail::broadcast(place, earlier, 0) == groups - 1;
  if (is_last) atomic_fence(memory_order::acquire, memory_scope::device);
  if (is_last && place.item == 0) arrived.store(0, memory_order::relaxed);
  return is_last;
}

/// Each group stores its totals, and the one that does so last adds them up in a fixed order: a reduction is
/// one launch, and gives the same result every time unless its totals are shared.
template <kernel_form Form, typename... Accumulators>
void finish_reductions(const work_item_place& place, std::size_t groups, const device_launch& launch,
                       Accumulators&... sums) {
  (sums.store_group_total(place), ...);
#if defined(__NVPTX__)
  // An nd_range may have far more groups than one could add up quickly. They then do so in two rounds.
  constexpr std::size_t sets = device_launch::totals_offset / sizeof(std::uint32_t) - 1;
  if (Form == kernel_form::nd_range && groups > sets && groups > 8 * place.group_size) {
    const std::size_t first = place.group % sets;
    const group_set own{first, sets, (groups - first + sets - 1) / sets};
    if (!arrives_last(place, launch, 1 + first, own.count)) return;
    (sums.merge(place, own), ...);
    groups = sets;
  }
  if (arrives_last(place, launch, 0, groups)) (sums.finish(place, groups), ...);
#else
  // Other groups go through the barriers too, with nothing to add: CPU drivers mishandle barriers in
  // branches.
  const bool is_last = arrives_last(place, launch, 0, groups);
  (sums.finish(place, is_last ? groups : 0), ...);
#endif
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
               accumulator_for<Reductions, Index>(slot_at<Index>(closure), layout_of(launch, Index))...);
    }
  }

 private:
  static totals_layout layout_of(const device_launch& launch, [[maybe_unused]] std::size_t index) {
    std::byte* const shared = launch.reduction_scratch + device_launch::totals_offset;
    std::byte* const records = shared + closure_type::shared_reduction_bytes;
    return {shared + ((Index < index ? Reductions::shared_bytes : 0) + ... + 0),
            records + ((Index < index ? Reductions::total_bytes : 0) + ... + 0),
            closure_type::reduction_bytes};
  }

  template <typename... Accumulators>
  static void run_with(const Kernel& kernel, const device_launch& launch, Accumulators&&... sums) {
    constexpr int dimensions = Position::dimensions;
    using extent = range<dimensions>;
    using index = id<dimensions>;
    const auto global = index_from<extent>(launch.global);
#if defined(__NVPTX__)
    const auto offset = index_from<index>(launch.offset);
#else
    const auto offset = __sluice_is_tuned() ? index() : index_from<index>(launch.offset);
#endif
    bool synchronized = false;

    if constexpr (Form == kernel_form::range && sizeof...(sums) != 0) {
      // A fixed number of groups, along one axis, whose work-items take many indices each.
      const work_item_place place{group_id_on(0), local_id_on(0), local_size_on(0), &synchronized};
      const std::size_t count = global.size();
      (sums.start(place, count == 0), ...);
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
      finish_reductions<Form>(place, launch.groups[0], launch, sums...);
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
      (sums.start(place_of(g), global.size() == 0), ...);
      // An empty range gets one group, which initializes the reduction variables.
      if (sizeof...(sums) == 0 || global.size() != 0) {
        call_kernel(kernel, entered(index_factory::make<Position>(g, at.global, offset)), sums.reducer()...);
      }
      if constexpr (sizeof...(sums) != 0)
        finish_reductions<Form>(place_of(g), at.groups.size(), launch, sums...);
    } else {
      // As if one work-item ran the whole group: see __sluice_for_each_work_item.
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
