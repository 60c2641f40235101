#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/access.hpp>
#include <sycl/detail/reduction_variable.hpp>
#include <sycl/exception.hpp>
#include <sycl/functional.hpp>
#include <sycl/property_list.hpp>
#include <sycl/reducer.hpp>
#include <sycl/span.hpp>

namespace sycl {

class handler;

namespace property::reduction {
struct initialize_to_identity
    : detail::property_base<detail::property_key::initialize_to_identity, detail::property_owner::reduction> {
};
}  // namespace property::reduction

namespace detail {

/// Keeps a parameter out of deduction, so that `0` serves as the identity of a double.
template <typename T>
using same_as_t = std::enable_if_t<true, T>;

/// Tells a combiner from a property that stands in its place in another overload.
template <typename BinaryOperation>
using if_combiner =
    std::enable_if_t<!is_property_v<BinaryOperation> && !std::is_same_v<BinaryOperation, property_list>, int>;

template <typename T, int Dimensions, std::size_t Extent, typename Target, typename Operation>
auto make_reduction(const Target& target, const T& identity, const Operation& operation,
                    const property_list& properties) {
  static_assert(Extent != dynamic_extent, "A reduction over a span needs a span of fixed extent");
  return reduction_variable<T, Operation, Dimensions, Extent, true, Target>{
      target, {operation, identity}, properties.has_property<property::reduction::initialize_to_identity>()};
}

template <typename T, int Dimensions, std::size_t Extent, typename Target, typename Operation>
auto make_reduction(const Target& target, const Operation& operation, const property_list& properties) {
  static_assert(Extent != dynamic_extent, "A reduction over a span needs a span of fixed extent");
  if constexpr (has_known_identity_v<Operation, T>) {
    return make_reduction<T, Dimensions, Extent>(target, known_identity_v<Operation, T>, operation,
                                                 properties);
  } else {
    if (properties.has_property<property::reduction::initialize_to_identity>()) {
      throw_error(
          errc::invalid,
          "reduction: initialize_to_identity needs an identity, and none is known for this operation; "
          "pass it before the combiner");
    }
    return reduction_variable<T, Operation, Dimensions, Extent, false, Target>{
        target, {operation, {}}, false};
  }
}

template <typename Buffer>
auto reduction_accessor(Buffer& variable, handler& cgh) {
  if (variable.size() != 1) throw_error(errc::invalid, "reduction: the buffer must have exactly one element");
  using T = typename Buffer::value_type;
  return variable.template reinterpret<T, 1>(range<1>(1)).template get_access<access_mode::read_write>(cgh);
}

}  // namespace detail

template <typename BufferT, typename BinaryOperation>
auto reduction(BufferT vars, handler& cgh, BinaryOperation combiner, const property_list& properties = {}) {
  return detail::make_reduction<typename BufferT::value_type, 0, 1>(detail::reduction_accessor(vars, cgh),
                                                                    combiner, properties);
}

template <typename BufferT, typename BinaryOperation, detail::if_combiner<BinaryOperation> = 0>
auto reduction(BufferT vars, handler& cgh, const typename BufferT::value_type& identity,
               BinaryOperation combiner, const property_list& properties = {}) {
  return detail::make_reduction<typename BufferT::value_type, 0, 1>(detail::reduction_accessor(vars, cgh),
                                                                    identity, combiner, properties);
}

template <typename T, typename BinaryOperation>
auto reduction(T* var, BinaryOperation combiner, const property_list& properties = {}) {
  return detail::make_reduction<T, 0, 1>(var, combiner, properties);
}

template <typename T, typename BinaryOperation, detail::if_combiner<BinaryOperation> = 0>
auto reduction(T* var, const detail::same_as_t<T>& identity, BinaryOperation combiner,
               const property_list& properties = {}) {
  return detail::make_reduction<T, 0, 1>(var, identity, combiner, properties);
}

template <typename T, std::size_t Extent, typename BinaryOperation>
auto reduction(span<T, Extent> vars, BinaryOperation combiner, const property_list& properties = {}) {
  return detail::make_reduction<T, 1, Extent>(vars.data(), combiner, properties);
}

template <typename T, std::size_t Extent, typename BinaryOperation, detail::if_combiner<BinaryOperation> = 0>
auto reduction(span<T, Extent> vars, const detail::same_as_t<T>& identity, BinaryOperation combiner,
               const property_list& properties = {}) {
  return detail::make_reduction<T, 1, Extent>(vars.data(), identity, combiner, properties);
}

}  // namespace sycl
