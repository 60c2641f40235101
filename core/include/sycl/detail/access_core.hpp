#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <sycl/access.hpp>
#include <sycl/detail/source_location.hpp>
#include <sycl/property_list.hpp>

/// The part of accessors that the library sees.
namespace sycl {

namespace property {
struct no_init : detail::property_base<detail::property_key::no_init, detail::property_owner::accessor> {};
}  // namespace property

inline constexpr property::no_init no_init{};

namespace detail {

class buffer_impl;
class memory_object;

/// Tells an accessor and its copies from all others. Its upper bits are a fixed signature, by which the
/// runtime finds accessors among the bytes of a kernel; so they can stay trivially copyable.
class access_identity {
 public:
  enum class kind : std::uint64_t { bound, placeholder, local, host };

  constexpr access_identity() noexcept = default;
  static access_identity next(kind of, bool no_init) noexcept;

  constexpr bool is(kind of) const noexcept { return bits_ >> kind_shift == (signature | std::uint64_t(of)); }
  constexpr bool no_init() const noexcept { return (bits_ & no_init_bit) != 0; }
  constexpr std::uint64_t bits() const noexcept { return bits_; }

  friend constexpr bool operator==(access_identity a, access_identity b) noexcept {
    return a.bits_ == b.bits_;
  }

 private:
  static constexpr int kind_shift = 37;
  static constexpr std::uint64_t signature = 0x7f9'b5e4;
  static constexpr std::uint64_t no_init_bit = std::uint64_t{1} << (kind_shift - 1);

  std::uint64_t bits_ = 0;
};

/// The first three words of every accessor to a memory object. Like a pointer, it keeps nothing alive.
struct access_core {
  /// The first element of the range, in host memory until a launch on a device replaces it.
  void* data = nullptr;
  access_identity identity;
  memory_object* object = nullptr;
};

/// In elements, padded at the front to three dimensions.
struct access_shape {
  std::size_t element_bytes;
  std::size_t extent[3];
  std::size_t range[3];
  std::size_t offset[3];
};

struct access_request {
  access_core core;
  access_shape shape;
  access_mode mode;
  target where;
};

/// Checks the range and the properties.
access_core open_access(buffer_impl& buffer, const access_shape& shape, access_mode mode,
                        access_identity::kind kind, const property_list& properties);

/// Waits until the host may have the data, and keeps others from it for as long as the result lives.
std::shared_ptr<void> hold_on_host(const access_request& request, source_location where);

}  // namespace detail
}  // namespace sycl
