#include "core/runtime/errors.hpp"
#include "core/storage/buffer_impl.hpp"
#include "core/storage/extents.hpp"

namespace sycl::detail {

access_identity access_identity::next(kind of, bool no_init) noexcept {
  constexpr std::uint64_t block = 4096;
  static std::atomic<std::uint64_t> taken{0};
  static thread_local std::uint64_t serial = 0;
  if (serial % block == 0) serial = taken.fetch_add(block, std::memory_order_relaxed);
  access_identity identity;
  identity.bits_ = (signature | static_cast<std::uint64_t>(of)) << kind_shift | (no_init ? no_init_bit : 0) |
                   serial++ % no_init_bit;
  return identity;
}

[[gnu::flatten]] access_core open_access(buffer_impl& buffer, const access_shape& shape, access_mode mode,
                                         access_identity::kind kind, const property_list& properties) {
  const bool no_init = properties.has_property<property::no_init>();
  if (no_init && mode == access_mode::read) fail(errc::invalid, "a read-only accessor cannot have no_init");
  check_bounds(shape, "an accessor");
  memory_object& object = *buffer.object();
  if (kind == access_identity::kind::placeholder) object.note_placeholder();
  return {object.record().host_data() + buffer.extent().begin + box_of(shape).offset,
          access_identity::next(kind, no_init), &object};
}

}  // namespace sycl::detail
