#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <sycl/backend_enum.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/detail/source_location.hpp>
#include <sycl/info/descriptor.hpp>

namespace sluice::graph {
class Command;
}

namespace sycl {

class event;

namespace info {
enum class event_command_status { submitted, running, complete, ext_oneapi_unknown };

namespace event {
SLUICE_INFO_DESCRIPTOR(sycl::event, command_execution_status, event_command_status);
}
namespace event_profiling {
SLUICE_INFO_DESCRIPTOR(sycl::event, command_submit, std::uint64_t);
SLUICE_INFO_DESCRIPTOR(sycl::event, command_start, std::uint64_t);
SLUICE_INFO_DESCRIPTOR(sycl::event, command_end, std::uint64_t);
}  // namespace event_profiling
}  // namespace info

namespace detail {

/// A counted reference to a command, or to none.
class command_pointer {
  using command = ::sluice::graph::Command;

 public:
  /// Refers to no command, and equals only its own copies.
  static command_pointer distinct_none() noexcept;
  /// The same, for what a queue that discards its events returns.
  static command_pointer discarded() noexcept;
  /// Takes over a count.
  explicit command_pointer(command* counted) noexcept : bits_(reinterpret_cast<std::uintptr_t>(counted)) {}
  command_pointer(const command_pointer& other) noexcept : bits_(other.bits_) {
    if (get()) retain();
  }
  command_pointer(command_pointer&& other) noexcept : bits_(std::exchange(other.bits_, 0)) {}
  command_pointer& operator=(command_pointer other) noexcept {
    std::swap(bits_, other.bits_);
    return *this;
  }
  ~command_pointer() {
    if (get()) release();
  }

  command* get() const noexcept { return bits_ % 2 == 0 ? reinterpret_cast<command*>(bits_) : nullptr; }
  std::uintptr_t identity() const noexcept { return bits_; }
  bool is_discarded() const noexcept { return bits_ % 4 == 3; }
  friend bool operator==(const command_pointer& a, const command_pointer& b) noexcept {
    return a.bits_ == b.bits_;
  }

 private:
  void retain() const noexcept;
  void release() const noexcept;

  /// The command's address, or an odd serial number.
  std::uintptr_t bits_;
};

}  // namespace detail

class event : public detail::handle<event, detail::command_pointer>, public detail::info_interface<event> {
  using location = detail::source_location;

 public:
  event() noexcept : handle(detail::command_pointer::distinct_none()) {}

  backend get_backend() const noexcept;
  bool is_host() const { return false; }

  /// The dependencies that had not ended when this command was submitted; none once it runs.
  std::vector<event> get_wait_list() const;

  void wait(location where = location::current()) const;
  void wait_and_throw(location where = location::current()) const;
  static void wait(const std::vector<event>& events, location where = location::current());
  static void wait_and_throw(const std::vector<event>& events, location where = location::current());

  template <typename Param>
  typename Param::return_type get_profiling_info() const {
    return Param::query(*this);
  }

 private:
  friend detail::impl_access;
  explicit event(detail::command_pointer command) noexcept : handle(std::move(command)) {}
};

}  // namespace sycl

template <>
struct std::hash<sycl::event> {
  std::size_t operator()(const sycl::event& event) const noexcept {
    return sycl::detail::impl_access::impl(event).identity();
  }
};
