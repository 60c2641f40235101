#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include <sycl/kernel_bundle.hpp>

#include "backends/backend.hpp"
#include "core/platform/context_impl.hpp"

namespace sycl::detail {

/// Source text or a binary that has not been built.
struct program_text {
  sluice::backend::Language language;
  std::vector<std::byte> content;
  std::vector<sluice::backend::ProgramSource::Header> headers;
};

struct native_program {
  /// Declared first, to outlive the program.
  std::shared_ptr<sluice::backend::Context> context;
  std::unique_ptr<sluice::backend::Program> program;
};

/// Each C++ kernel is an image of its own, which is the same object in every bundle and state.
struct device_image_impl {
  std::variant<const kernel_type*, program_text, native_program> content;

  /// Null unless the image is a C++ kernel.
  const kernel_type* kernel() const {
    const auto* type = std::get_if<const kernel_type*>(&content);
    return type ? *type : nullptr;
  }
};

/// Only the specialization constants of an input bundle ever change.
class kernel_bundle_impl : public std::enable_shared_from_this<kernel_bundle_impl> {
 public:
  kernel_bundle_impl(bundle_state state, std::shared_ptr<context_impl> context,
                     std::vector<device_impl*> devices, std::vector<image_pointer> images,
                     std::shared_ptr<const specialization_values> values = nullptr);

  /// A bundle of one program, which was built here or adopted from the application. A null program, for a
  /// native kernel that came without one, gives an empty bundle.
  static bundle_pointer of_program(std::shared_ptr<context_impl> context, std::vector<device_impl*> devices,
                                   std::unique_ptr<sluice::backend::Program> program,
                                   bundle_state state = bundle_state::executable);

  const std::shared_ptr<context_impl>& context() const { return context_; }
  const std::vector<device_impl*>& devices() const { return devices_; }
  const std::vector<image_pointer>& images() const { return images_; }
  /// Empty unless `State` is the bundle's.
  template <bundle_state State>
  const std::vector<device_image<State>>& image_handles() const {
    return std::get<std::vector<device_image<State>>>(image_handles_);
  }
  std::vector<sluice::backend::Program*> programs() const;

  bool contains(kernel_key key) const;
  /// Whether the device is one of the bundle's, or a part of one.
  bool serves(const device_impl& device) const;

  /// A snapshot; null if no constant has been set.
  std::shared_ptr<const specialization_values> values() const;
  void set(specialization constant);

  /// Both give one object for one kernel while it is in use, and null if the bundle has no such kernel.
  std::shared_ptr<kernel_impl> kernel(const kernel_type& type);
  std::shared_ptr<kernel_impl> kernel(const std::string& name);

 private:
  template <bundle_state... States>
  using handles_in = std::tuple<std::vector<device_image<States>>...>;

  std::shared_ptr<context_impl> context_;
  std::vector<device_impl*> devices_;
  std::vector<image_pointer> images_;
  handles_in<bundle_state::input, bundle_state::object, bundle_state::executable,
             bundle_state::ext_oneapi_source>
      image_handles_;

  mutable std::mutex mutex_;
  std::shared_ptr<const specialization_values> values_;
  std::map<const kernel_type*, std::weak_ptr<kernel_impl>> kernels_by_type_;
  std::map<std::string, std::weak_ptr<kernel_impl>> kernels_by_name_;
};

/// The distinct devices; errc::invalid, naming `function`, if there are none or one is not of the context.
std::vector<device_impl*> devices_in_context(const char* function, const context_impl& context,
                                             std::span<const device> devices);

}  // namespace sycl::detail
