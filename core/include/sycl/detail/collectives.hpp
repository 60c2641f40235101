#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

#include <sycl/detail/spirv_collectives.hpp>
#include <sycl/detail/work_item.hpp>

/// The exchanges between work-items that every group algorithm is built on: a broadcast, a scan and a
/// reduction, for sub-groups and for work-groups. Values are trivially copyable.
namespace sycl::detail {

template <typename T>
struct scan_result {
  /// The values of the earlier work-items, combined; unspecified in the first one.
  T before;
  T total;
};

/// The `value` of work-item `source`, which may differ from caller to caller.
template <typename T>
T broadcast(const sub_group_place& place, T value, std::size_t source) {
#if defined(__SLUICE_VECTOR_CODE__)
  if constexpr (sizeof(T) == 8) {
    return __builtin_bit_cast(
        T, __sluice_shuffle_64(__builtin_bit_cast(std::uint64_t, value), static_cast<std::uint32_t>(source)));
  }
#endif
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (std::uint32_t& word : words) word = shuffle_word(place, word, static_cast<std::uint32_t>(source));
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

/// Which lane a shuffle reads, given an operand.
enum class partner { at_index, later, earlier, by_xor };

/// The partner's `value`; unspecified if the sub-group has no such lane.
template <partner Which, typename T>
T shuffle([[maybe_unused]] const sub_group_place& place, T value, std::size_t operand) {
#if defined(__SLUICE_OFFLOAD__) && defined(__NVPTX__)
  const auto narrow = static_cast<std::uint32_t>(operand);
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (std::uint32_t& word : words) {
    word = Which == partner::later     ? __nvvm_shfl_sync_down_i32(whole_warp, word, narrow, 31)
           : Which == partner::earlier ? __nvvm_shfl_sync_up_i32(whole_warp, word, narrow, 0)
           : Which == partner::by_xor  ? __nvvm_shfl_sync_bfly_i32(whole_warp, word, narrow, 31)
                                       : shuffle_word(place, word, narrow);
  }
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
#else
  const std::size_t lane = place.lane;
  const std::size_t source = Which == partner::later     ? lane + operand
                             : Which == partner::earlier ? lane - operand
                             : Which == partner::by_xor  ? lane ^ operand
                                                         : operand;
  return detail::broadcast(place, value, source < place.size ? source : lane);
#endif
}

#if defined(__SLUICE_OFFLOAD__) && defined(__SPIRV__)
/// sluice-c++ drops the instruction whose result goes unused.
template <memory_scope Scope, typename Operation, typename T>
scan_result<T> scan_by_instructions(T value) {
  return {detail::group_instruction<Scope, group_operation::exclusive_scan, Operation>(value),
          detail::group_instruction<Scope, group_operation::reduce, Operation>(value)};
}
#endif

template <typename T, typename Operation>
scan_result<T> scan(const sub_group_place& place, T value, const Operation& operation) {
#if defined(__SLUICE_OFFLOAD__) && defined(__SPIRV__)
  if constexpr (has_group_instruction<T, Operation>) {
    if (__sluice_is_tuned()) return detail::scan_by_instructions<memory_scope::sub_group, Operation>(value);
  }
#endif
#if defined(__SLUICE_VECTOR_CODE__)
  // Unrolled before the number of lanes is chosen, so that each shuffle is a constant one.
#pragma unroll
  for (std::uint32_t distance = 1; distance < most_lanes; distance *= 2) {
    if (distance >= place.max_size) continue;
#else
  for (std::uint32_t distance = 1; distance < place.max_size; distance *= 2) {
#endif
    const bool has_partner = place.lane >= distance;
#if defined(__SLUICE_OFFLOAD__) && defined(__NVPTX__)
    const T earlier = detail::shuffle<partner::earlier>(place, value, distance);
#else
    const T earlier = detail::broadcast(place, value, has_partner ? place.lane - distance : 0);
#endif
    if (has_partner) value = static_cast<T>(operation(earlier, value));
  }
  return {detail::broadcast(place, value, place.lane == 0 ? 0 : place.lane - 1),
          detail::broadcast(place, value, place.size - 1)};
}

/// A bit for each lane in which `predicate` holds.
inline std::uint64_t ballot([[maybe_unused]] const sub_group_place& place, bool predicate) {
#if defined(__SLUICE_OFFLOAD__) && defined(__NVPTX__)
  return __nvvm_vote_ballot_sync(whole_warp, predicate);
#else
#if defined(__SLUICE_OFFLOAD__)
  using bits = std::uint64_t;
#else
  using bits = std::uint32_t;
#endif
  return detail::scan(place, bits{predicate} << place.lane, [](bits a, bits b) { return a | b; }).total;
#endif
}

#if !defined(__SLUICE_OFFLOAD__) && !defined(__SLUICE_VECTOR_CODE__)

// The work-items of a group take their turns in order, so one barrier is enough.

template <typename T>
T broadcast(const work_item_place& place, const T& value, std::size_t source) {
  if (place.synchronized == nullptr) return value;
  void* const shared = get_collective_slot(sizeof(T)).bytes;
  if (place.item == source) new (shared) T(value);
  work_group_barrier(place, memory_scope::work_group);
  return *static_cast<T*>(shared);
}

template <typename T, typename Operation>
scan_result<T> scan(const work_item_place& place, const T& value, const Operation& operation) {
  if (place.synchronized == nullptr) return {value, value};
  const collective_slot slot = get_collective_slot(sizeof(T));
  const T before = slot.fresh ? value : *static_cast<T*>(slot.bytes);
  const T* const total = new (slot.bytes) T(slot.fresh ? value : static_cast<T>(operation(before, value)));
  work_group_barrier(place, memory_scope::work_group);
  return {before, *total};
}

#else

template <typename T>
T broadcast(const work_item_place& place, const T& value, std::size_t source) {
  if (place.synchronized == nullptr) return value;
  void* const shared = static_local_memory<sizeof(T)>();
  if (place.item == source) new (shared) T(value);
  work_group_barrier(place, memory_scope::work_group);
  const T result = *static_cast<T*>(shared);
  work_group_barrier(place, memory_scope::work_group);
  return result;
}

#if defined(__SLUICE_VECTOR_CODE__)

/// Scans within each vector. The vectors take their turns in order, and hand a running total on.
template <typename T, typename Operation>
scan_result<T> scan(const work_item_place& place, const T& value, const Operation& operation) {
  if (place.synchronized == nullptr) return {value, value};
  const std::uint32_t lane = __sluice_lane();
  scan_result<T> own =
      detail::scan(sub_group_place{0, 1, lane, __sluice_active_lanes(), __sluice_lanes()}, value, operation);
  using aliasing_word [[gnu::may_alias]] = std::uint32_t;
  constexpr std::size_t word_count = (sizeof(T) + 3) / 4;
  void* const running = static_local_memory<word_count * 4>();
  if (__sluice_shuffle_32(static_cast<std::uint32_t>(place.item), 0) != 0) {
    // As volatile, since the compiler takes a plain load to give the same to every vector.
    std::uint32_t words[word_count];
    for (std::size_t i = 0; i != word_count; ++i)
      words[i] = static_cast<const volatile aliasing_word*>(running)[i];
    T earlier = value;
    __builtin_memcpy(static_cast<void*>(&earlier), words, sizeof(T));
    own = {lane == 0 ? earlier : static_cast<T>(operation(earlier, own.before)),
           static_cast<T>(operation(earlier, own.total))};
  }
  __builtin_memcpy(running, &own.total, sizeof(T));
  work_group_barrier(place, memory_scope::work_group);
  __builtin_memcpy(static_cast<void*>(&own.total), running, sizeof(T));
  work_group_barrier(place, memory_scope::work_group);
  return own;
}

#else

/// The total of the first `count` lanes, in the first.
template <typename T, typename Operation>
T fold_lanes(const sub_group_place& place, T value, std::uint32_t count, const Operation& operation) {
  for (std::uint32_t distance = 1; distance < place.max_size; distance *= 2) {
    const T later = detail::shuffle<partner::later>(place, value, distance);
    if (place.lane + distance < count) value = static_cast<T>(operation(value, later));
  }
  return value;
}

enum class wanted { total, before_and_total };

/// Combines within each sub-group. The first sub-group, which is never the shorter one, then combines their
/// totals, a batch at a time.
template <wanted What, typename T, typename Operation>
scan_result<T> combine_by_sub_groups(const work_item_place& place, const T& value,
                                     const Operation& operation) {
  constexpr bool scans = What == wanted::before_and_total;
#if defined(__NVPTX__)
  constexpr std::uint32_t batch = sizeof(T) <= 256 ? 32 : 1;
  // A group has no more warps than a warp has lanes. Loops would cost registers.
  constexpr bool takes_one_turn = batch == 32;
#else
  constexpr std::uint32_t batch = sizeof(T) <= 16 ? 64 : sizeof(T) <= 256 ? 16 : 1;
  constexpr bool takes_one_turn = false;
#endif
  // Results are read after the last barrier, so nothing that writes before its first one may share them.
  T* const totals = static_cast<T*>(static_local_memory<batch * sizeof(T)>());
  T* const results = static_cast<T*>(static_local_memory<(scans ? batch + 1 : 1) * sizeof(T), wanted>());
  const sub_group_place own = this_sub_group(place);
  scan_result<T> result{value, value};
  if constexpr (scans) {
    result = detail::scan(own, value, operation);
  } else {
    result.total = detail::fold_lanes(own, value, own.size, operation);
  }

  T running = value;
  std::uint32_t first = 0;
#pragma nounroll
  do {
    const std::uint32_t slot = own.group - first;
    if (slot < batch && own.lane == 0) new (totals + slot) T(result.total);
    work_group_barrier(place, memory_scope::work_group);
    if (own.group == 0) {
      const std::uint32_t count = own.groups - first < batch ? own.groups - first : batch;
#pragma nounroll
      for (std::uint32_t base = 0; base < count; base += own.size) {
        const std::uint32_t taken = count - base < own.size ? count - base : own.size;
        const T next = totals[own.lane < taken ? base + own.lane : base];
        const bool is_first = first + base == 0;
        T sum = next;
        if constexpr (scans) {
          const scan_result<T> part =
              detail::scan(sub_group_place{0, 1, own.lane, taken, own.max_size}, next, operation);
          if (own.lane < taken) {
            new (results + 1 + base + own.lane)
                T(is_first        ? part.before
                  : own.lane == 0 ? running
                                  : static_cast<T>(operation(running, part.before)));
          }
          sum = part.total;
        } else {
          sum = detail::fold_lanes(own, next, taken, operation);
        }
        running = is_first ? sum : static_cast<T>(operation(running, sum));
        if (takes_one_turn) break;
      }
      if (own.lane == 0) new (results) T(running);
    }
    work_group_barrier(place, memory_scope::work_group);
    if (scans && slot < batch && own.group != 0) {
      const T earlier = results[1 + slot];
      result.before = own.lane == 0 ? earlier : static_cast<T>(operation(earlier, result.before));
    }
    first += batch;
  } while (!takes_one_turn && first < own.groups);
  return {result.before, results[0]};
}

/// Needs no sub-groups, which are optional in OpenCL: values pass through local memory, a batch at a time.
template <typename T, typename Operation>
scan_result<T> scan_through_memory(const work_item_place& place, const T& value, const Operation& operation) {
  constexpr std::size_t batch = sizeof(T) <= 16 ? 128 : sizeof(T) <= 256 ? 16 : 1;
  T* const values = static_cast<T*>(static_local_memory<(batch + 1) * sizeof(T)>());
  T* const total = values + batch;
  T before = value;
  // No path may go round these barriers: PoCL copies the rest of the kernel for each one that does.
  std::size_t first = 0;
#pragma nounroll
  do {
    const bool in_batch = place.item - first < batch;
    if (in_batch) new (values + place.item % batch) T(value);
    work_group_barrier(place, memory_scope::work_group);
    if (place.item == 0) {
      const std::size_t count = place.group_size - first < batch ? place.group_size - first : batch;
      T running = first == 0 ? value : *total;
      for (std::size_t i = first == 0 ? 1 : 0; i < count; ++i) {
        const T next = static_cast<T>(operation(running, values[i]));
        values[i] = running;
        running = next;
      }
      new (total) T(running);
    }
    work_group_barrier(place, memory_scope::work_group);
    if (in_batch) before = values[place.item % batch];
    work_group_barrier(place, memory_scope::work_group);
    first += batch;
  } while (first < place.group_size);
  const scan_result<T> result{before, *total};
  work_group_barrier(place, memory_scope::work_group);
  return result;
}

template <wanted What, typename T, typename Operation>
scan_result<T> combine_in_group(const work_item_place& place, const T& value, const Operation& operation) {
  if (place.synchronized == nullptr) return {value, value};
#if !defined(__NVPTX__)
  if (!__sluice_is_tuned()) return detail::scan_through_memory(place, value, operation);
  if constexpr (has_group_instruction<T, Operation>)
    return detail::scan_by_instructions<memory_scope::work_group, Operation>(value);
#endif
  return detail::combine_by_sub_groups<What>(place, value, operation);
}

template <typename T, typename Operation>
scan_result<T> scan(const work_item_place& place, const T& value, const Operation& operation) {
  return detail::combine_in_group<wanted::before_and_total>(place, value, operation);
}

#endif
#endif

template <typename Place, typename T, typename Operation>
T inclusive_scan(const Place& place, bool is_leader, const T& value, const Operation& operation) {
#if defined(__SLUICE_OFFLOAD__) && defined(__SPIRV__)
  if constexpr (has_group_instruction<T, Operation>) {
    constexpr auto kind = group_operation::inclusive_scan;
    if constexpr (std::is_same_v<Place, sub_group_place>) {
      if (__sluice_is_tuned())
        return detail::group_instruction<memory_scope::sub_group, kind, Operation>(value);
    } else if (__sluice_is_tuned() && place.synchronized != nullptr) {
      return detail::group_instruction<memory_scope::work_group, kind, Operation>(value);
    }
  }
#endif
  const T before = detail::scan(place, value, operation).before;
  return is_leader ? value : static_cast<T>(operation(before, value));
}

template <typename Place, typename T, typename Operation>
T reduce(const Place& place, const T& value, const Operation& operation) {
#if defined(__SLUICE_OFFLOAD__)
  if constexpr (std::is_same_v<Place, sub_group_place>) {
#if defined(__SPIRV__)
    if (has_group_instruction<T, Operation> && __sluice_is_tuned())
      return detail::scan(place, value, operation).total;
#endif
    return detail::broadcast(place, detail::fold_lanes(place, value, place.size, operation), 0);
  } else {
    return detail::combine_in_group<wanted::total>(place, value, operation).total;
  }
#else
  return detail::scan(place, value, operation).total;
#endif
}

/// A value, or nothing yet: what lets an operation without an identity combine any number of values.
template <typename T>
class maybe {
 public:
  // NOLINTNEXTLINE(modernize-use-equals-default): T need not have a default constructor
  maybe() noexcept {}

  bool has_value() const noexcept { return present_; }
  const T& operator*() const noexcept { return *reinterpret_cast<const T*>(bytes_); }

  template <typename Operation>
  void add(const T& value, const Operation& operation) {
    new (bytes_) T(present_ ? static_cast<T>(operation(**this, value)) : value);
    present_ = true;
  }
  template <typename Operation>
  void add(const maybe& other, const Operation& operation) {
    if (other.present_) add(*other, operation);
  }

 private:
  alignas(T) unsigned char bytes_[sizeof(T)] = {};
  bool present_ = false;
};

/// The total of a group's partial results, each of which has an `add` like that of `maybe`.
template <typename Place, typename Partial, typename Operation>
Partial add_up(const Place& place, const Partial& partial, const Operation& operation) {
  const auto combine = [&](Partial sum, const Partial& other) {
    sum.add(other, operation);
    return sum;
  };
  return detail::reduce(place, partial, combine);
}

}  // namespace sycl::detail
