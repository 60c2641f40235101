#pragma once

/// Declares an information descriptor. `Object::get_info` calls its `query`, which the library defines; so a
/// descriptor of another class does not compile.
#define SLUICE_INFO_DESCRIPTOR(Object, descriptor, ...) \
  struct descriptor {                                   \
    using return_type = __VA_ARGS__;                    \
    static return_type query(const Object& subject);    \
  }

namespace sycl::detail {

/// SYCL's information queries, as an empty base.
template <typename Derived>
class info_interface {
 public:
  template <typename Param>
  typename Param::return_type get_info() const {
    return Param::query(static_cast<const Derived&>(*this));
  }
  template <typename Param>
  typename Param::return_type get_backend_info() const {
    return get_info<Param>();
  }
};

}  // namespace sycl::detail
