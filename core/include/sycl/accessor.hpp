#pragma once

#include <type_traits>
#include <utility>

#include <sycl/detail/buffer_access.hpp>

namespace sycl {

class handler;

namespace detail {

/// `address` is where the accessor was made, for telling later whether it was captured by reference.
void add_requirement(handler& group, const access_request& request, const void* address,
                     source_location where);

template <typename DataT, int Dimensions, access_mode Mode, target Target>
using accessor_base = buffer_access<
    accessed_type<DataT, Mode>, Dimensions,
    std::conditional_t<Mode == access_mode::atomic, atomic<DataT, access::address_space::global_space>,
                       accessed_type<DataT, Mode>&>>;

}  // namespace detail

/// A pointer and extents, trivially copyable. It must not be used once its buffer is gone, except by the
/// commands that were submitted with it.
template <typename DataT, int Dimensions = 1, access_mode AccessMode = detail::default_access_mode<DataT>,
          target AccessTarget = target::device,
          access::placeholder IsPlaceholder = access::placeholder::false_t>
class accessor : public detail::accessor_base<DataT, Dimensions, AccessMode, AccessTarget> {
  static_assert(!std::is_const_v<DataT> || AccessMode == access_mode::read,
                "An accessor to const elements must have access_mode::read.");
  static_assert(AccessTarget != target::constant_buffer || AccessMode == access_mode::read,
                "A constant_buffer accessor must have access_mode::read.");

  using base = detail::accessor_base<DataT, Dimensions, AccessMode, AccessTarget>;
  using source = const typename base::source_type&;
  using range_type = detail::range_parameter<Dimensions>;
  using id_type = detail::id_parameter<Dimensions>;
  using tag = detail::tag_argument<AccessMode>;
  using props = const property_list&;
  using kind = detail::access_identity::kind;

 public:
  using typename base::value_type;
  template <access::decorated IsDecorated>
  using accessor_ptr = multi_ptr<value_type, detail::space_of(AccessTarget), IsDecorated>;

  accessor() = default;

  template <typename T, int N, typename Allocator,
            std::enable_if_t<std::is_convertible_v<buffer<T, N, Allocator>&, source>, int> = 0>
  accessor(buffer<T, N, Allocator>& b) : accessor(b, property_list()) {}

  accessor(source b, props p) : accessor(b, nullptr, base::whole(b), {}, p) {}
  accessor(source b, tag, props p = {}) : accessor(b, p) {}
  accessor(source b, range_type r, props p = {}) : accessor(b, nullptr, r, {}, p) {}
  accessor(source b, range_type r, tag, props p = {}) : accessor(b, r, p) {}
  accessor(source b, range_type r, id_type offset, props p = {}) : accessor(b, nullptr, r, offset, p) {}
  accessor(source b, range_type r, id_type offset, tag, props p = {}) : accessor(b, r, offset, p) {}

  accessor(source b, handler& h, props p = {}) : accessor(b, &h, base::whole(b), {}, p) {}
  accessor(source b, handler& h, tag, props p = {}) : accessor(b, h, p) {}
  accessor(source b, handler& h, range_type r, props p = {}) : accessor(b, &h, r, {}, p) {}
  accessor(source b, handler& h, range_type r, tag, props p = {}) : accessor(b, h, r, p) {}
  accessor(source b, handler& h, range_type r, id_type offset, props p = {})
      : accessor(b, &h, r, offset, p) {}
  accessor(source b, handler& h, range_type r, id_type offset, tag, props p = {})
      : accessor(b, h, r, offset, p) {}

  template <typename T, access_mode Mode, access::placeholder P,
            std::enable_if_t<detail::converts_to_read_only<T, Mode, DataT, AccessMode> ||
                                 (std::is_same_v<T, DataT> && Mode == AccessMode && P != IsPlaceholder),
                             int> = 0>
  accessor(const accessor<T, Dimensions, Mode, AccessTarget, P>& other) noexcept : base(other) {}

  void swap(accessor& other) noexcept { std::swap(*this, other); }
  bool is_placeholder() const noexcept { return identity_of(*this).is(kind::placeholder); }

  const accessor& operator=(const detail::assigned_value<value_type, Dimensions>& value) const {
    *this->first() = value;
    return *this;
  }
  const accessor& operator=(detail::assigned_value<value_type, Dimensions>&& value) const {
    *this->first() = std::move(value);
    return *this;
  }

  auto get_pointer() const noexcept {
    if constexpr (AccessTarget == target::host_task) {
      return this->origin();
    } else if constexpr (AccessTarget == target::constant_buffer) {
      return constant_ptr<DataT>(const_cast<DataT*>(this->origin()));
    } else {
      return global_ptr<value_type>(this->origin());
    }
  }
  template <access::decorated IsDecorated>
  accessor_ptr<IsDecorated> get_multi_ptr() const noexcept {
    return accessor_ptr<IsDecorated>(this->origin());
  }

  friend bool operator==(const accessor& a, const accessor& b) noexcept { return a.same_as(b); }
  friend bool operator!=(const accessor& a, const accessor& b) noexcept { return !a.same_as(b); }
  friend detail::access_request request_of(const accessor& a) noexcept {
    return a.request(AccessMode, AccessTarget);
  }

 private:
  accessor(source b, handler* group, range<base::rank> accessed, id<base::rank> offset, props p)
      : base(b, accessed, offset, AccessMode, group ? kind::bound : kind::placeholder, p) {
    if (group) detail::add_requirement(*group, request_of(*this), this, b.where);
  }
};

// Each set of parameters deduces an accessor without a tag, and with one. A macro would double the length of
// a compiler's list of candidates.
template <typename T, int N, typename A>
accessor(buffer<T, N, A>, const property_list& = {}) -> accessor<T, N>;
template <typename T, int N, typename A, typename Tag>
accessor(buffer<T, N, A>, Tag, const property_list& = {})
    -> accessor<T, N, detail::tag_traits<Tag>::mode, detail::tag_traits<Tag>::where>;
template <typename T, int N, typename A>
accessor(buffer<T, N, A>, detail::range_parameter<N>, const property_list& = {}) -> accessor<T, N>;
template <typename T, int N, typename A, typename Tag>
accessor(buffer<T, N, A>, detail::range_parameter<N>, Tag, const property_list& = {})
    -> accessor<T, N, detail::tag_traits<Tag>::mode, detail::tag_traits<Tag>::where>;
template <typename T, int N, typename A>
accessor(buffer<T, N, A>, detail::range_parameter<N>, detail::id_parameter<N>, const property_list& = {})
    -> accessor<T, N>;
template <typename T, int N, typename A, typename Tag>
accessor(buffer<T, N, A>, detail::range_parameter<N>, detail::id_parameter<N>, Tag, const property_list& = {})
    -> accessor<T, N, detail::tag_traits<Tag>::mode, detail::tag_traits<Tag>::where>;
template <typename T, int N, typename A>
accessor(buffer<T, N, A>, handler&, const property_list& = {}) -> accessor<T, N>;
template <typename T, int N, typename A, typename Tag>
accessor(buffer<T, N, A>, handler&, Tag, const property_list& = {})
    -> accessor<T, N, detail::tag_traits<Tag>::mode, detail::tag_traits<Tag>::where>;
template <typename T, int N, typename A>
accessor(buffer<T, N, A>, handler&, detail::range_parameter<N>, const property_list& = {}) -> accessor<T, N>;
template <typename T, int N, typename A, typename Tag>
accessor(buffer<T, N, A>, handler&, detail::range_parameter<N>, Tag, const property_list& = {})
    -> accessor<T, N, detail::tag_traits<Tag>::mode, detail::tag_traits<Tag>::where>;
template <typename T, int N, typename A>
accessor(buffer<T, N, A>, handler&, detail::range_parameter<N>, detail::id_parameter<N>,
         const property_list& = {}) -> accessor<T, N>;
template <typename T, int N, typename A, typename Tag>
accessor(buffer<T, N, A>, handler&, detail::range_parameter<N>, detail::id_parameter<N>, Tag,
         const property_list& = {})
    -> accessor<T, N, detail::tag_traits<Tag>::mode, detail::tag_traits<Tag>::where>;

}  // namespace sycl

template <typename T, int Dimensions, sycl::access_mode Mode, sycl::target Target,
          sycl::access::placeholder P>
struct std::hash<sycl::accessor<T, Dimensions, Mode, Target, P>> : sycl::detail::accessor_hash {};
