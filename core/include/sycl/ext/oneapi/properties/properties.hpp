#pragma once

#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

// sycl_ext_oneapi_properties: lists of properties whose type says what they hold.

namespace sycl::detail {

/// The base of every key.
struct key_of_property {};

template <typename... Parameters>
struct property_parameters {};
template <typename Parameter>
struct property_parameters<Parameter> {
  using value_t = Parameter;
};
template <typename T, T Value>
struct property_parameters<std::integral_constant<T, Value>> {
  using value_t = std::integral_constant<T, Value>;
  static constexpr T value = Value;
};

/// A property with a run-time value is its own key.
template <typename Value, typename = void>
struct key_of {
  using type = Value;
};
template <typename Value>
struct key_of<Value, std::void_t<typename Value::key_t>> {
  using type = typename Value::key_t;
};
template <typename Value>
using key_of_t = typename key_of<Value>::type;

template <typename Key>
constexpr std::string_view text_with_name_of() {
  return __PRETTY_FUNCTION__;
}

template <typename... Values>
struct property_set {
  template <std::size_t Index>
  using at = std::tuple_element_t<Index, std::tuple<Values...>>;

  /// Of the value that has this key; the size of the set if none has.
  template <typename Key>
  static constexpr std::size_t index_of() {
    std::size_t index = 0;
    static_cast<void>(((std::is_same_v<Key, key_of_t<Values>> || (++index, false)) || ...));
    return index;
  }

  /// Of the value that takes the place of `Value` when the set is sorted by the names of its keys.
  template <typename Value>
  static constexpr std::size_t sorted_index_of() {
    static_assert((std::is_same_v<key_of_t<Value>, key_of_t<Values>> + ...) == 1,
                  "A list has each property only once.");
    const std::string_view names[] = {text_with_name_of<key_of_t<Values>>()...};
    std::size_t index = 0;
    while ((std::size_t{text_with_name_of<key_of_t<Values>>() < names[index]} + ...) !=
           index_of<key_of_t<Value>>())
      ++index;
    return index;
  }
};

template <typename Value, typename... Values>
struct sorted_property {
  using set = property_set<Values...>;
  using type = typename set::template at<set::template sorted_index_of<Value>()>;
};

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <typename Key, typename... Parameters>
struct property_value : sycl::detail::property_parameters<Parameters...> {
  using key_t = Key;
};

template <typename Key, typename... A, typename... B>
constexpr bool operator==(property_value<Key, A...> a, property_value<Key, B...> b) {
  return std::is_same_v<decltype(a), decltype(b)>;
}
template <typename Key, typename... A, typename... B>
constexpr bool operator!=(property_value<Key, A...> a, property_value<Key, B...> b) {
  return !(a == b);
}

template <typename T>
struct is_property_key : std::is_base_of<sycl::detail::key_of_property, T> {};
template <typename T>
struct is_property_value : is_property_key<sycl::detail::key_of_t<T>> {};
template <typename Key, typename Object>
struct is_property_key_of : std::false_type {};
template <typename Value, typename Object>
struct is_property_value_of : is_property_key_of<sycl::detail::key_of_t<Value>, Object> {};

template <typename T>
inline constexpr bool is_property_key_v = is_property_key<T>::value;
template <typename T>
inline constexpr bool is_property_value_v = is_property_value<T>::value;
template <typename Key, typename Object>
inline constexpr bool is_property_key_of_v = is_property_key_of<Key, Object>::value;
template <typename Value, typename Object>
inline constexpr bool is_property_value_of_v = is_property_value_of<Value, Object>::value;

template <typename... Values>
class properties : public Values... {
  using set = sycl::detail::property_set<Values...>;
  template <typename Key>
  using value_of = typename set::template at<set::template index_of<Key>()>;

 public:
  /// In any order. Values that are left out get their defaults.
  template <
      typename... Given,
      std::enable_if_t<
          ((set::template index_of<sycl::detail::key_of_t<Given>>() != sizeof...(Values)) && ...), int> = 0>
  constexpr properties([[maybe_unused]] Given... given) : Values(pick<Values>(given...))... {}
  constexpr properties(Values... values) : Values(std::move(values))... {}

  template <typename Key>
  static constexpr bool has_property() {
    return set::template index_of<Key>() != sizeof...(Values);
  }
  template <typename Key, std::enable_if_t<std::is_empty_v<value_of<Key>>, int> = 0>
  static constexpr value_of<Key> get_property() {
    return {};
  }
  template <typename Key, std::enable_if_t<!std::is_empty_v<value_of<Key>>, int> = 0>
  constexpr const Key& get_property() const {
    return *this;
  }

 private:
  template <typename Value, typename... Given>
  static constexpr Value pick(const Given&... given) {
    if constexpr ((std::is_same_v<Value, Given> || ...)) {
      return std::get<const Value&>(std::tie(given...));
    } else {
      return Value();
    }
  }
};

template <typename... Values>
properties(Values...) -> properties<typename sycl::detail::sorted_property<Values, Values...>::type...>;
template <typename... Values>
properties(properties<Values...>) -> properties<Values...>;

using empty_properties_t = properties<>;

template <typename T>
struct is_property_list : std::false_type {};
template <typename... Values>
struct is_property_list<properties<Values...>> : std::true_type {};
template <typename T>
inline constexpr bool is_property_list_v = is_property_list<T>::value;

}  // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

template <typename T>
using if_properties = std::enable_if_t<ext::oneapi::experimental::is_property_list_v<T>, int>;

}  // namespace sycl::detail
