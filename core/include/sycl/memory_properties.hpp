#pragma once

#include <mutex>
#include <utility>

#include <sycl/context.hpp>
#include <sycl/property_list.hpp>

/// The properties of buffers and images.
namespace sycl {

namespace detail {

template <property_key Key, property_owner Owner>
class mutex_property : public property_base<Key, Owner> {
 public:
  mutex_property(std::mutex& mutex) : mutex_(&mutex) {}
  std::mutex* get_mutex_ptr() const { return mutex_; }

 private:
  std::mutex* mutex_;
};

template <property_key Key, property_owner Owner>
class context_property : public property_base<Key, Owner> {
 public:
  context_property(context bound) : context_(std::move(bound)) {}
  context get_context() const { return context_; }

 private:
  context context_;
};

}  // namespace detail

namespace property::buffer {

struct use_host_ptr
    : detail::property_base<detail::property_key::buffer_use_host_ptr, detail::property_owner::buffer> {};
struct use_mutex
    : detail::mutex_property<detail::property_key::buffer_use_mutex, detail::property_owner::buffer> {
  using mutex_property::mutex_property;
};
struct context_bound
    : detail::context_property<detail::property_key::buffer_context_bound, detail::property_owner::buffer> {
  using context_property::context_property;
};

}  // namespace property::buffer

namespace property::image {

struct use_host_ptr
    : detail::property_base<detail::property_key::image_use_host_ptr, detail::property_owner::image> {};
struct use_mutex
    : detail::mutex_property<detail::property_key::image_use_mutex, detail::property_owner::image> {
  using mutex_property::mutex_property;
};
struct context_bound
    : detail::context_property<detail::property_key::image_context_bound, detail::property_owner::image> {
  using context_property::context_property;
};

}  // namespace property::image

}  // namespace sycl
