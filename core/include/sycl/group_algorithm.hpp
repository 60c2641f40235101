#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/detail/collectives.hpp>
#include <sycl/functional.hpp>
#include <sycl/group.hpp>
#include <sycl/sub_group.hpp>

namespace sycl {

namespace detail {

template <typename Group>
using if_group = std::enable_if_t<is_group_v<Group>, int>;
template <typename Group>
using if_sub_group = std::enable_if_t<std::is_same_v<Group, sub_group>, int>;

template <typename Pointer>
using pointee_t = std::remove_cv_t<std::remove_reference_t<decltype(*std::declval<Pointer>())>>;

/// How many of a group's work-items share the elements of a joint algorithm. On fibers, where they would
/// only take turns, the leader walks the elements alone.
template <typename Group>
std::size_t joint_workers([[maybe_unused]] const Group& g) {
#if defined(__SLUICE_OFFLOAD__) || defined(__SLUICE_VECTOR_CODE__)
  if constexpr (!std::is_same_v<Group, sub_group>) {
    if (place_of(g).synchronized == nullptr) return 1;
  }
  return g.get_local_linear_range();
#else
  return 1;
#endif
}

/// Combines `transform(element)` over the sequence; nothing if it is empty.
template <typename T, typename Group, typename Pointer, typename Operation, typename Transform>
maybe<T> joint_fold(const Group& g, Pointer first, Pointer last, const Operation& operation,
                    Transform transform) {
  group_barrier(g);
  const auto workers = static_cast<std::ptrdiff_t>(joint_workers(g));
  const auto worker = static_cast<std::ptrdiff_t>(g.get_local_linear_id());
  const std::ptrdiff_t count = last - first;
  maybe<T> partial;
  if (worker < workers && worker < count) {
    T sum = static_cast<T>(transform(first[worker]));
    for (std::ptrdiff_t i = worker + workers; i < count; i += workers) {
      sum = static_cast<T>(operation(sum, static_cast<T>(transform(first[i]))));
    }
    partial.add(sum, operation);
  }
  return detail::add_up(place_of(g), partial, operation);
}

template <typename T, typename Group, typename Pointer, typename Operation>
maybe<T> joint_fold(const Group& g, Pointer first, Pointer last, const Operation& operation) {
  return detail::joint_fold<T>(g, first, last, operation, [](const auto& element) { return element; });
}

template <partner Which, typename T>
T shuffle_in(const sub_group& g, const T& value, std::size_t operand) {
  static_assert(std::is_trivially_copyable_v<T>, "Only trivially copyable values pass between work-items");
  return detail::shuffle<Which>(place_of(g), value, operand);
}

enum class scan_kind { exclusive, inclusive };

/// `carry` is the initial value, which only an inclusive scan may lack. The output may be the input.
template <scan_kind Kind, typename T, typename Group, typename Input, typename Output, typename Operation>
Output joint_scan(const Group& g, Input first, Input last, Output result, maybe<T> carry,
                  const Operation& operation) {
  group_barrier(g);
  const auto workers = static_cast<std::ptrdiff_t>(joint_workers(g));
  const auto worker = static_cast<std::ptrdiff_t>(g.get_local_linear_id());
  const std::ptrdiff_t count = last - first;
  for (std::ptrdiff_t base = 0; worker < workers && base < count; base += workers) {
    const std::ptrdiff_t i = base + worker;
    // Work-items beyond the end come last, so what they add reaches no result.
    const T value = static_cast<T>(first[i < count ? i : base]);
    const scan_result<T> batch =
        workers == 1 ? scan_result<T>{value, value} : detail::scan(place_of(g), value, operation);
    maybe<T> own = carry;
    if (worker != 0) own.add(batch.before, operation);
    if (Kind == scan_kind::inclusive) own.add(value, operation);
    if (i < count) result[i] = static_cast<pointee_t<Output>>(*own);
    carry.add(batch.total, operation);
  }
  group_barrier(g);
  return result + count;
}

template <typename T, typename Operation>
maybe<T> starting_from(const T& init, const Operation& operation) {
  maybe<T> start;
  start.add(init, operation);
  return start;
}

}  // namespace detail

template <typename Group, typename T, detail::if_group<Group> = 0>
T group_broadcast(Group g, T x, typename Group::linear_id_type local_linear_id = 0) {
  static_assert(std::is_trivially_copyable_v<T>, "Only trivially copyable values pass between work-items");
  return detail::broadcast(place_of(g), x, local_linear_id);
}

template <typename Group, typename T, detail::if_group<Group> = 0>
T group_broadcast(Group g, T x, typename Group::id_type local_id) {
  const std::size_t source = detail::linearize(local_id, g.get_local_range());
  return sycl::group_broadcast(g, x, static_cast<typename Group::linear_id_type>(source));
}

template <typename Group, typename T, detail::if_sub_group<Group> = 0>
T select_from_group(Group g, T x, typename Group::id_type remote_local_id) {
  return detail::shuffle_in<detail::partner::at_index>(g, x, remote_local_id[0]);
}

template <typename Group, typename T, detail::if_sub_group<Group> = 0>
T shift_group_left(Group g, T x, typename Group::linear_id_type delta = 1) {
  return detail::shuffle_in<detail::partner::later>(g, x, delta);
}

template <typename Group, typename T, detail::if_sub_group<Group> = 0>
T shift_group_right(Group g, T x, typename Group::linear_id_type delta = 1) {
  return detail::shuffle_in<detail::partner::earlier>(g, x, delta);
}

template <typename Group, typename T, detail::if_sub_group<Group> = 0>
T permute_group_by_xor(Group g, T x, typename Group::linear_id_type mask) {
  return detail::shuffle_in<detail::partner::by_xor>(g, x, mask);
}

template <typename Group, typename T, typename BinaryOperation, detail::if_group<Group> = 0>
T reduce_over_group(Group g, T x, BinaryOperation binary_op) {
  return detail::reduce(place_of(g), x, binary_op);
}

template <typename Group, typename V, typename T, typename BinaryOperation, detail::if_group<Group> = 0>
T reduce_over_group(Group g, V x, T init, BinaryOperation binary_op) {
  return static_cast<T>(binary_op(init, sycl::reduce_over_group(g, static_cast<T>(x), binary_op)));
}

template <typename Group, typename Ptr, typename BinaryOperation, detail::if_group<Group> = 0>
detail::pointee_t<Ptr> joint_reduce(Group g, Ptr first, Ptr last, BinaryOperation binary_op) {
  using T = detail::pointee_t<Ptr>;
  const auto total = detail::joint_fold<T>(g, first, last, binary_op);
  if constexpr (has_known_identity_v<BinaryOperation, T>) {
    if (!total.has_value()) return known_identity_v<BinaryOperation, T>;
  }
  return *total;
}

template <typename Group, typename Ptr, typename T, typename BinaryOperation, detail::if_group<Group> = 0>
T joint_reduce(Group g, Ptr first, Ptr last, T init, BinaryOperation binary_op) {
  const auto total = detail::joint_fold<T>(g, first, last, binary_op);
  return total.has_value() ? static_cast<T>(binary_op(init, *total)) : init;
}

template <typename Group, detail::if_group<Group> = 0>
bool any_of_group(Group g, bool pred) {
#if defined(__SLUICE_OFFLOAD__) && defined(__NVPTX__)
  if constexpr (std::is_same_v<Group, sub_group>) return __nvvm_vote_any_sync(detail::whole_warp, pred);
#endif
  return sycl::reduce_over_group(g, pred ? 1U : 0U, bit_or<unsigned>()) != 0;
}
template <typename Group, detail::if_group<Group> = 0>
bool all_of_group(Group g, bool pred) {
  return !sycl::any_of_group(g, !pred);
}
template <typename Group, detail::if_group<Group> = 0>
bool none_of_group(Group g, bool pred) {
  return !sycl::any_of_group(g, pred);
}

template <typename Group, typename T, typename Predicate, detail::if_group<Group> = 0>
bool any_of_group(Group g, T x, Predicate pred) {
  return sycl::any_of_group(g, static_cast<bool>(pred(x)));
}
template <typename Group, typename T, typename Predicate, detail::if_group<Group> = 0>
bool all_of_group(Group g, T x, Predicate pred) {
  return sycl::all_of_group(g, static_cast<bool>(pred(x)));
}
template <typename Group, typename T, typename Predicate, detail::if_group<Group> = 0>
bool none_of_group(Group g, T x, Predicate pred) {
  return !sycl::any_of_group(g, x, pred);
}

template <typename Group, typename Ptr, typename Predicate, detail::if_group<Group> = 0>
bool joint_any_of(Group g, Ptr first, Ptr last, Predicate pred) {
  const auto found = detail::joint_fold<unsigned>(g, first, last, bit_or<unsigned>(),
                                                  [&](auto&& element) { return pred(element) ? 1U : 0U; });
  return found.has_value() && *found != 0;
}
template <typename Group, typename Ptr, typename Predicate, detail::if_group<Group> = 0>
bool joint_all_of(Group g, Ptr first, Ptr last, Predicate pred) {
  return !sycl::joint_any_of(g, first, last, [&](auto&& element) { return !pred(element); });
}
template <typename Group, typename Ptr, typename Predicate, detail::if_group<Group> = 0>
bool joint_none_of(Group g, Ptr first, Ptr last, Predicate pred) {
  return !sycl::joint_any_of(g, first, last, pred);
}

template <typename Group, typename V, typename T, typename BinaryOperation, detail::if_group<Group> = 0>
T exclusive_scan_over_group(Group g, V x, T init, BinaryOperation binary_op) {
  const T before = detail::scan(place_of(g), static_cast<T>(x), binary_op).before;
  return g.leader() ? init : static_cast<T>(binary_op(init, before));
}

template <typename Group, typename T, typename BinaryOperation, detail::if_group<Group> = 0>
T exclusive_scan_over_group(Group g, T x, BinaryOperation binary_op) {
  return sycl::exclusive_scan_over_group(g, x, known_identity_v<BinaryOperation, T>, binary_op);
}

template <typename Group, typename T, typename BinaryOperation, detail::if_group<Group> = 0>
T inclusive_scan_over_group(Group g, T x, BinaryOperation binary_op) {
  return detail::inclusive_scan(place_of(g), g.leader(), x, binary_op);
}

template <typename Group, typename V, typename T, typename BinaryOperation, detail::if_group<Group> = 0>
T inclusive_scan_over_group(Group g, V x, BinaryOperation binary_op, T init) {
  return static_cast<T>(binary_op(init, sycl::inclusive_scan_over_group(g, static_cast<T>(x), binary_op)));
}

template <typename Group, typename InPtr, typename OutPtr, typename T, typename BinaryOperation,
          detail::if_group<Group> = 0>
OutPtr joint_exclusive_scan(Group g, InPtr first, InPtr last, OutPtr result, T init,
                            BinaryOperation binary_op) {
  return detail::joint_scan<detail::scan_kind::exclusive>(g, first, last, result,
                                                          detail::starting_from(init, binary_op), binary_op);
}

template <typename Group, typename InPtr, typename OutPtr, typename BinaryOperation,
          detail::if_group<Group> = 0>
OutPtr joint_exclusive_scan(Group g, InPtr first, InPtr last, OutPtr result, BinaryOperation binary_op) {
  return sycl::joint_exclusive_scan(g, first, last, result,
                                    known_identity_v<BinaryOperation, detail::pointee_t<OutPtr>>, binary_op);
}

template <typename Group, typename InPtr, typename OutPtr, typename BinaryOperation,
          detail::if_group<Group> = 0>
OutPtr joint_inclusive_scan(Group g, InPtr first, InPtr last, OutPtr result, BinaryOperation binary_op) {
  return detail::joint_scan<detail::scan_kind::inclusive>(
      g, first, last, result, detail::maybe<detail::pointee_t<OutPtr>>(), binary_op);
}

template <typename Group, typename InPtr, typename OutPtr, typename BinaryOperation, typename T,
          detail::if_group<Group> = 0>
OutPtr joint_inclusive_scan(Group g, InPtr first, InPtr last, OutPtr result, BinaryOperation binary_op,
                            T init) {
  return detail::joint_scan<detail::scan_kind::inclusive>(g, first, last, result,
                                                          detail::starting_from(init, binary_op), binary_op);
}

}  // namespace sycl
