#include <sycl/buffer.hpp>

#include "core/runtime/errors.hpp"
#include "core/storage/buffer_impl.hpp"
#include "core/storage/extents.hpp"

namespace sycl::detail {

buffer_impl::~buffer_impl() {
  if (write_back_ && (final_.address || final_.write)) object_->write_out(extent_, std::move(final_));
}

void buffer_impl::set_final_data(final_data destination) {
  if (role_ == role::whole) return object_->set_final_data(std::move(destination));
  final_ = std::move(destination);
}

void buffer_impl::set_write_back(bool enabled) {
  if (role_ == role::whole) return object_->set_write_back(enabled);
  write_back_ = enabled;
}

std::shared_ptr<buffer_impl> make_buffer(const access_shape& shape, std::size_t alignment, host_source source,
                                         const property_list& properties, source_location where) {
  namespace known = property::buffer;
  auto options =
      storage_options::from<known::use_host_ptr, known::use_mutex, known::context_bound>(properties);
  memory_object::description facts{
      checked_bytes(shape, "a buffer"), alignment, std::nullopt, std::move(options), properties, where};
  return std::make_shared<buffer_impl>(std::make_shared<memory_object>(std::move(facts), std::move(source)));
}

std::shared_ptr<buffer_impl> make_sub_buffer(const buffer_impl& parent, const access_shape& shape) {
  if (is_sub_buffer(parent)) fail(errc::invalid, "a sub-buffer cannot be made from another sub-buffer");
  check_bounds(shape, "a sub-buffer");
  const sluice::memory::Box box = box_of(shape);
  if (box.bytes() != box.bounds().size()) {
    fail(errc::invalid, "a sub-buffer of range {} is not contiguous in a buffer of range {}",
         extents_text(shape.range, shape), extents_text(shape.extent, shape));
  }
  return std::make_shared<buffer_impl>(parent.object(), box.bounds(), buffer_impl::role::sub_buffer);
}

std::shared_ptr<buffer_impl> reinterpret_buffer(const buffer_impl& original, const access_shape& shape) {
  if (checked_bytes(shape, "a reinterpreted buffer") != original.extent().size()) {
    fail(errc::invalid, "a buffer of {} bytes cannot be reinterpreted as {} elements of {} bytes",
         original.extent().size(), extents_text(shape.extent, shape), shape.element_bytes);
  }
  return std::make_shared<buffer_impl>(original.object(), original.extent(), original.kind());
}

void* initial_storage(buffer_impl& buffer) { return buffer.object()->initial_storage(); }
bool is_sub_buffer(const buffer_impl& buffer) noexcept {
  return buffer.kind() == buffer_impl::role::sub_buffer;
}
const property_list& properties_of(const buffer_impl& buffer) noexcept {
  return buffer.object()->properties();
}
void set_final_data(buffer_impl& buffer, final_data destination) {
  buffer.set_final_data(std::move(destination));
}
void set_write_back(buffer_impl& buffer, bool enabled) { buffer.set_write_back(enabled); }
void set_name(buffer_impl& buffer, std::string name) { buffer.object()->set_name(std::move(name)); }

}  // namespace sycl::detail
