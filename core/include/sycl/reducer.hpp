#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/detail/atomic_operations.hpp>
#include <sycl/detail/collectives.hpp>
#include <sycl/functional.hpp>
#include <sycl/item.hpp>

namespace sycl {

namespace detail {

/// A partial result that starts as the identity. It has the interface of `maybe`.
template <typename T>
struct certain {
  T value;

  static constexpr bool has_value() noexcept { return true; }
  const T& operator*() const noexcept { return value; }

  template <typename Operation>
  void add(const T& other, const Operation& operation) {
    value = static_cast<T>(operation(value, other));
  }
  template <typename Operation>
  void add(const certain& other, const Operation& operation) {
    add(other.value, operation);
  }
};

struct no_identity {};

/// Who combines into a reducer's partial result while it lives.
enum class partial_owner { one_work_item, all_lanes, all_work_items };

template <typename T>
inline constexpr bool fits_an_atomic =
    std::is_trivially_copyable_v<T> && (sizeof(T) == 4 || sizeof(T) == 8) &&
    std::alignment_of_v<T> == sizeof(T);

template <typename T, typename Operation>
void combine_atomically(T* sum, const T& value, const Operation& combine) {
  constexpr operation kind = operation_of<Operation, T>;
  constexpr bool is_bitwise =
      kind == operation::bit_and || kind == operation::bit_or || kind == operation::bit_xor;
  constexpr bool is_extreme = kind == operation::minimum || kind == operation::maximum;
  if constexpr ((std::is_arithmetic_v<T> && kind == operation::plus) ||
                (std::is_integral_v<T> && (is_bitwise || is_extreme))) {
    atomics::fetch<kind>(sum, value, memory_order::relaxed, memory_scope::device);
  } else {
    atomics::update(
        sum, [&](const T& old) { return static_cast<T>(combine(old, value)); }, memory_order::relaxed,
        memory_scope::device);
  }
}

/// How a reduction's values are combined.
template <typename T, typename Operation, bool HasIdentity>
struct combiner {
  using partial = std::conditional_t<HasIdentity, certain<T>, maybe<T>>;

  partial start() const {
    if constexpr (HasIdentity) {
      return {identity};
    } else {
      return {};
    }
  }

  Operation operation;
  std::conditional_t<HasIdentity, T, no_identity> identity;
};

}  // namespace detail

template <typename T, typename BinaryOperation, int Dimensions, bool HasIdentity = true>
class reducer {
  using combiner = detail::combiner<T, BinaryOperation, HasIdentity>;

  template <detail::operation Wanted, bool Condition = true>
  using if_operation =
      std::enable_if_t<Dimensions == 0 && detail::operation_of<BinaryOperation, T> == Wanted && Condition,
                       int>;
  static constexpr bool is_integral = std::is_integral_v<detail::element_t<T>>;

 public:
  using value_type = T;
  using binary_operation = BinaryOperation;
  static constexpr int dimensions = Dimensions;

  reducer(const reducer&) = delete;
  reducer& operator=(const reducer&) = delete;

  template <int D = Dimensions, std::enable_if_t<D == 0, int> = 0>
  reducer& combine(const T& partial) {
#if defined(__SLUICE_VECTOR_CODE__)
    if (owner_ == detail::partial_owner::all_lanes) {
      detail::in_turn([&how = combiner_, sum = partial_, partial] { sum->add(partial, how.operation); });
      return *this;
    }
#elif defined(__SLUICE_OFFLOAD__)
    if constexpr (HasIdentity && detail::fits_an_atomic<T>) {
      if (owner_ == detail::partial_owner::all_work_items) {
        detail::combine_atomically(&partial_->value, partial, combiner_.operation);
        return *this;
      }
    }
#endif
    partial_->add(partial, combiner_.operation);
    return *this;
  }

  template <int D = Dimensions, std::enable_if_t<(D > 0), int> = 0>
  reducer<T, BinaryOperation, 0, HasIdentity> operator[](std::size_t index) {
    return {combiner_, partial_ + index, owner_};
  }

  template <bool Known = HasIdentity, std::enable_if_t<Known, int> = 0>
  T identity() const {
    return combiner_.identity;
  }

  // These are members so that they also apply to the temporary that operator[] returns.
#define SLUICE_REDUCER_OPERATOR(op, name, condition)                                                 \
  template <detail::operation Wanted = detail::operation::name, if_operation<Wanted, condition> = 0> \
  reducer& operator op(const T& partial) {                                                           \
    return combine(partial);                                                                         \
  }
  SLUICE_REDUCER_OPERATOR(+=, plus, true)
  SLUICE_REDUCER_OPERATOR(*=, multiplies, true)
  SLUICE_REDUCER_OPERATOR(&=, bit_and, is_integral)
  SLUICE_REDUCER_OPERATOR(|=, bit_or, is_integral)
  SLUICE_REDUCER_OPERATOR(^=, bit_xor, is_integral)
#undef SLUICE_REDUCER_OPERATOR

  template <detail::operation Wanted = detail::operation::plus,
            if_operation<Wanted, is_integral && !std::is_same_v<T, bool>> = 0>
  reducer& operator++() {
    return combine(T(1));
  }
  template <typename Self = reducer, typename = decltype(++std::declval<Self&>())>
  void operator++(int) {
    ++*this;
  }

 private:
  friend detail::index_factory;
  template <typename, typename, int, bool>
  friend class reducer;

  reducer(const combiner& how, typename combiner::partial* partial,
          detail::partial_owner owner = detail::partial_owner::one_work_item) noexcept
      : combiner_(how), partial_(partial), owner_(owner) {}

  const combiner& combiner_;
  typename combiner::partial* partial_;
  detail::partial_owner owner_;
};

}  // namespace sycl
