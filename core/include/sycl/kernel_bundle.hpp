#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <sycl/detail/bundle_binding.hpp>
#include <sycl/kernel.hpp>

namespace sycl {

template <bundle_state State>
class device_image;

namespace detail {

struct device_image_impl;
using image_pointer = std::shared_ptr<const device_image_impl>;
using bundle_pointer = std::shared_ptr<kernel_bundle_impl>;

/// What device images are in every state.
class device_image_base : public handle<device_image_base, image_pointer> {
 public:
  bool has_kernel(const kernel_id& id) const noexcept;
  bool has_kernel(const kernel_id& id, const device& dev) const noexcept;

 protected:
  using handle::handle;
};

/// What kernel bundles are in every state.
class kernel_bundle_base {
 public:
  bool empty() const noexcept;
  backend get_backend() const noexcept;
  context get_context() const noexcept;
  std::vector<device> get_devices() const noexcept;

  bool has_kernel(const kernel_id& id) const noexcept;
  bool has_kernel(const kernel_id& id, const device& dev) const noexcept;
  template <typename KernelName>
  bool has_kernel() const noexcept {
    return contains(&raw_kernel_name<KernelName>, nullptr);
  }
  template <typename KernelName>
  bool has_kernel(const device& dev) const noexcept {
    return contains(&raw_kernel_name<KernelName>, &dev);
  }
  std::vector<kernel_id> get_kernel_ids() const;

  bool contains_specialization_constants() const noexcept;
  bool native_specialization_constant() const noexcept { return false; }
  template <auto& SpecName>
  bool has_specialization_constant() const noexcept {
    return may_read(&SpecName);
  }
  template <auto& SpecName>
  specialization_t<SpecName> get_specialization_constant() const {
    return read_specialization<SpecName>(values().get());
  }

 protected:
  friend impl_access;
  explicit kernel_bundle_base(bundle_pointer impl) noexcept : impl_(std::move(impl)) {}

  /// The same context, devices and images.
  bool equals(const kernel_bundle_base& other) const noexcept;
  kernel kernel_for(const kernel_id& id) const;
  kernel kernel_named(const std::string& name) const;
  bool has_kernel_named(const std::string& name) const;
  void set(specialization constant);
  template <bundle_state State>
  const std::vector<device_image<State>>& images() const;

  bundle_pointer impl_;

 private:
  bool contains(kernel_key key, const device* dev) const noexcept;
  bool may_read(const void* specialization_id) const noexcept;
  std::shared_ptr<const specialization_values> values() const;
};

}  // namespace detail

template <bundle_state State>
class device_image : public detail::device_image_base {
 public:
  device_image() = delete;

 private:
  friend detail::impl_access;
  explicit device_image(detail::image_pointer impl) noexcept : device_image_base(std::move(impl)) {}
};

template <bundle_state State>
class kernel_bundle : public detail::kernel_bundle_base {
  template <bundle_state S>
  using if_executable = std::enable_if_t<S == bundle_state::executable, int>;

 public:
  using device_image_iterator = const device_image<State>*;

  kernel_bundle() = delete;

  template <bundle_state S = State, if_executable<S> = 0>
  kernel get_kernel(const kernel_id& id) const {
    return kernel_for(id);
  }
  template <typename KernelName, bundle_state S = State, if_executable<S> = 0>
  kernel get_kernel() const {
    return kernel_for(get_kernel_id<KernelName>());
  }

  /// For bundles built from source, or made from a native program.
  template <bundle_state S = State, if_executable<S> = 0>
  bool ext_oneapi_has_kernel(const std::string& name) const {
    return has_kernel_named(name);
  }
  template <bundle_state S = State, if_executable<S> = 0>
  kernel ext_oneapi_get_kernel(const std::string& name) const {
    return kernel_named(name);
  }

  template <auto& SpecName, bundle_state S = State, std::enable_if_t<S == bundle_state::input, int> = 0>
  void set_specialization_constant(detail::specialization_t<SpecName> value) {
    set(detail::make_specialization<SpecName>(std::move(value)));
  }

  device_image_iterator begin() const { return images<State>().data(); }
  device_image_iterator end() const { return begin() + images<State>().size(); }

  friend bool operator==(const kernel_bundle& a, const kernel_bundle& b) noexcept { return a.equals(b); }
  friend bool operator!=(const kernel_bundle& a, const kernel_bundle& b) noexcept { return !a.equals(b); }

 private:
  friend detail::impl_access;
  explicit kernel_bundle(detail::bundle_pointer impl) noexcept : kernel_bundle_base(std::move(impl)) {}
};

namespace detail {

using image_selector = std::function<bool(const image_pointer&)>;

/// All of the program's kernels that the devices can run, unless a selector is given.
bundle_pointer select_bundle(bundle_state state, const context& ctx, const std::vector<device>& devices,
                             const image_selector& selector = {});
bundle_pointer bundle_of_kernels(bundle_state state, const context& ctx, const std::vector<device>& devices,
                                 const std::vector<kernel_id>& ids);
/// Of any kernel if `ids` is null.
bool bundle_exists(bundle_state state, const context& ctx, const std::vector<device>& devices,
                   const std::vector<kernel_id>* ids);
bundle_pointer join_bundles(bundle_state state, const std::vector<bundle_pointer>& bundles);
std::size_t hash_bundle(const kernel_bundle_impl& bundle) noexcept;

template <bundle_state State>
std::vector<bundle_pointer> impls_of(const std::vector<kernel_bundle<State>>& bundles) {
  std::vector<bundle_pointer> impls;
  impls.reserve(bundles.size());
  for (const auto& bundle : bundles) impls.push_back(impl_access::impl(bundle));
  return impls;
}

template <typename Selector, bundle_state State>
using if_image_selector = std::enable_if_t<std::is_invocable_v<Selector&, const device_image<State>&>, int>;

}  // namespace detail

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& ctx, const std::vector<device>& devices) {
  return detail::impl_access::make<kernel_bundle<State>>(detail::select_bundle(State, ctx, devices));
}
template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& ctx, const std::vector<device>& devices,
                                       const std::vector<kernel_id>& ids) {
  return detail::impl_access::make<kernel_bundle<State>>(detail::bundle_of_kernels(State, ctx, devices, ids));
}
template <bundle_state State, typename Selector, detail::if_image_selector<Selector, State> = 0>
kernel_bundle<State> get_kernel_bundle(const context& ctx, const std::vector<device>& devices,
                                       Selector selector) {
  return detail::impl_access::make<kernel_bundle<State>>(
      detail::select_bundle(State, ctx, devices, [&](const detail::image_pointer& impl) {
        const auto image = detail::impl_access::make<device_image<State>>(impl);
        return static_cast<bool>(selector(image));
      }));
}
template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& ctx) {
  return get_kernel_bundle<State>(ctx, ctx.get_devices());
}
template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& ctx, const std::vector<kernel_id>& ids) {
  return get_kernel_bundle<State>(ctx, ctx.get_devices(), ids);
}
template <bundle_state State, typename Selector, detail::if_image_selector<Selector, State> = 0>
kernel_bundle<State> get_kernel_bundle(const context& ctx, Selector selector) {
  return get_kernel_bundle<State>(ctx, ctx.get_devices(), std::move(selector));
}
template <typename KernelName, bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& ctx, const std::vector<device>& devices) {
  return get_kernel_bundle<State>(ctx, devices, {get_kernel_id<KernelName>()});
}
template <typename KernelName, bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& ctx) {
  return get_kernel_bundle<KernelName, State>(ctx, ctx.get_devices());
}

template <bundle_state State>
bool has_kernel_bundle(const context& ctx, const std::vector<device>& devices) {
  return detail::bundle_exists(State, ctx, devices, nullptr);
}
template <bundle_state State>
bool has_kernel_bundle(const context& ctx, const std::vector<device>& devices,
                       const std::vector<kernel_id>& ids) {
  return detail::bundle_exists(State, ctx, devices, &ids);
}
template <bundle_state State>
bool has_kernel_bundle(const context& ctx) {
  return has_kernel_bundle<State>(ctx, ctx.get_devices());
}
template <bundle_state State>
bool has_kernel_bundle(const context& ctx, const std::vector<kernel_id>& ids) {
  return has_kernel_bundle<State>(ctx, ctx.get_devices(), ids);
}
template <typename KernelName, bundle_state State>
bool has_kernel_bundle(const context& ctx, const std::vector<device>& devices) {
  return has_kernel_bundle<State>(ctx, devices, {get_kernel_id<KernelName>()});
}
template <typename KernelName, bundle_state State>
bool has_kernel_bundle(const context& ctx) {
  return has_kernel_bundle<KernelName, State>(ctx, ctx.get_devices());
}

template <bundle_state State>
kernel_bundle<State> join(const std::vector<kernel_bundle<State>>& bundles) {
  return detail::impl_access::make<kernel_bundle<State>>(
      detail::join_bundles(State, detail::impls_of(bundles)));
}

kernel_bundle<bundle_state::object> compile(const kernel_bundle<bundle_state::input>& input,
                                            const std::vector<device>& devices,
                                            const property_list& props = {});
kernel_bundle<bundle_state::object> compile(const kernel_bundle<bundle_state::input>& input,
                                            const property_list& props = {});

kernel_bundle<bundle_state::executable> link(const std::vector<kernel_bundle<bundle_state::object>>& objects,
                                             const std::vector<device>& devices,
                                             const property_list& props = {});
kernel_bundle<bundle_state::executable> link(const std::vector<kernel_bundle<bundle_state::object>>& objects,
                                             const property_list& props = {});
kernel_bundle<bundle_state::executable> link(const kernel_bundle<bundle_state::object>& object,
                                             const std::vector<device>& devices,
                                             const property_list& props = {});
kernel_bundle<bundle_state::executable> link(const kernel_bundle<bundle_state::object>& object,
                                             const property_list& props = {});

kernel_bundle<bundle_state::executable> build(const kernel_bundle<bundle_state::input>& input,
                                              const std::vector<device>& devices,
                                              const property_list& props = {});
kernel_bundle<bundle_state::executable> build(const kernel_bundle<bundle_state::input>& input,
                                              const property_list& props = {});

}  // namespace sycl

template <sycl::bundle_state State>
struct std::hash<sycl::device_image<State>> : sycl::detail::handle_hash {};

template <sycl::bundle_state State>
struct std::hash<sycl::kernel_bundle<State>> {
  std::size_t operator()(const sycl::kernel_bundle<State>& bundle) const noexcept {
    return sycl::detail::hash_bundle(*sycl::detail::impl_access::impl(bundle));
  }
};
