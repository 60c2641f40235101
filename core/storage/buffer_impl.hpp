#pragma once

#include "core/storage/memory_object.hpp"

namespace sycl::detail {

/// A buffer: all of a memory object, or a part.
class buffer_impl {
 public:
  enum class role { whole, sub_buffer };

  buffer_impl(std::shared_ptr<memory_object> object, sluice::memory::ByteRange extent, role kind)
      : object_(std::move(object)), extent_(extent), role_(kind) {}
  explicit buffer_impl(const std::shared_ptr<memory_object>& object)
      : buffer_impl(object, {0, object->bytes()}, role::whole) {}
  ~buffer_impl();

  const std::shared_ptr<memory_object>& object() const { return object_; }
  sluice::memory::ByteRange extent() const { return extent_; }
  role kind() const { return role_; }

  void set_final_data(final_data destination);
  void set_write_back(bool enabled);

 private:
  std::shared_ptr<memory_object> object_;
  sluice::memory::ByteRange extent_;
  role role_;
  /// A sub-buffer's own.
  final_data final_;
  bool write_back_ = true;
};

}  // namespace sycl::detail
