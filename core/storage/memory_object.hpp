#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include <sycl/detail/buffer_core.hpp>

#include "memory/record.hpp"

namespace sycl::detail {

class context_impl;

inline sluice::graph::SourceLocation to_graph(source_location where) { return {where.file, where.line}; }

/// What the properties of a buffer or an image ask for.
struct storage_options {
  template <class UseHostPtr, class UseMutex, class ContextBound>
  static storage_options from(const property_list& properties) {
    storage_options options;
    options.use_host_pointer = properties.has_property<UseHostPtr>();
    if (properties.has_property<UseMutex>())
      options.mutex = properties.get_property<UseMutex>().get_mutex_ptr();
    if (properties.has_property<ContextBound>()) {
      options.bound_context = impl_access::impl(properties.get_property<ContextBound>().get_context());
    }
    return options;
  }

  bool use_host_pointer = false;
  /// Held while the result is written back.
  std::mutex* mutex = nullptr;
  std::shared_ptr<context_impl> bound_context;
};

/// A root buffer or an image: its host storage, and what happens to its content when it dies. Its record is
/// made at the first access, so that until then the application can still keep its own memory out of it.
class memory_object : public std::enable_shared_from_this<memory_object> {
 public:
  struct description {
    std::size_t bytes = 0;
    std::size_t alignment = 1;
    std::optional<sluice::backend::ImageLayout> image;
    storage_options options;
    property_list properties;
    source_location where{nullptr, 0};
  };

  memory_object(description facts, host_source source);
  memory_object(const memory_object&) = delete;
  memory_object& operator=(const memory_object&) = delete;
  /// Blocks if it was made with the application's memory, or there is something to write back.
  ~memory_object();

  /// Before any access: the content is in the application's own allocation, and goes back there at the end.
  /// It is not touched until `ready` (if any) has ended.
  void adopt(std::shared_ptr<sluice::memory::Site> site, std::unique_ptr<sluice::backend::Memory> memory,
             sluice::graph::Command* ready);

  sluice::memory::Record& record() {
    sluice::memory::Record* made = made_.load(std::memory_order_acquire);
    return made ? *made : make_record();
  }

  std::size_t bytes() const { return facts_.bytes; }
  const property_list& properties() const { return facts_.properties; }
  const context_impl* bound_context() const { return facts_.options.bound_context.get(); }

  void* initial_storage();
  void set_final_data(final_data destination);
  void set_write_back(bool enabled);
  void set_name(std::string name);

  /// Sends part of the content to `destination` now, as a sub-buffer does when it dies. Never throws.
  void write_out(sluice::memory::ByteRange range, final_data destination);

  /// Whether `address` is a live object that a placeholder accessor has been made for.
  static bool has_placeholders(const void* address);
  void note_placeholder();

 private:
  sluice::memory::Record& make_record();
  void allocate();
  bool writes_back_in_place() const;

  const description facts_;
  std::atomic<sluice::memory::Record*> made_{nullptr};
  std::atomic<bool> placeholders_{false};

  std::recursive_mutex mutex_;
  host_source source_;
  sluice::memory::HostStorage storage_;
  /// The application's shared_ptr, once the record holds it.
  std::weak_ptr<void> shared_source_;
  std::shared_ptr<sluice::memory::Record> record_;
  std::shared_ptr<sluice::memory::Site> adopted_at_;
  final_data final_;
  bool write_back_ = true;
  std::string name_;
};

}  // namespace sycl::detail
