#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "core/program/kernel_bundle_impl.hpp"

namespace sycl::detail {

struct kernel_attributes;

/// What is behind a sycl::kernel: a native kernel, or a C++ kernel of the program. It keeps its program and
/// its context alive.
class kernel_impl {
 public:
  kernel_impl(bundle_pointer bundle, std::unique_ptr<sluice::backend::Kernel> native);
  kernel_impl(bundle_pointer bundle, const kernel_type& type);

  /// Exactly one of these two is null.
  sluice::backend::Kernel* native() const { return native_.get(); }
  const kernel_type* type() const { return type_; }

  const bundle_pointer& bundle() const { return bundle_; }
  const std::shared_ptr<context_impl>& context() const { return bundle_->context(); }
  const std::string& name() const { return name_; }
  /// Absent for a C++ kernel, and if the driver cannot say.
  std::optional<std::size_t> argument_count() const { return argument_count_; }

  /// For a launch: errc::invalid for another context, errc::kernel_not_supported for a device it is not built
  /// for.
  void check_runs_on(const context_impl& context, const device_impl& device) const;
  /// For a query: errc::invalid for a device that it is not built for.
  sluice::backend::KernelInfo info(const device_impl& device) const;
  /// Null for a native kernel, and for a C++ kernel that has none.
  const kernel_attributes* attributes(const device_impl& device) const;

 private:
  bool runs_on(const device_impl& device) const;

  bundle_pointer bundle_;
  std::unique_ptr<sluice::backend::Kernel> native_;
  const kernel_type* type_ = nullptr;
  std::string name_;
  std::optional<std::size_t> argument_count_;
};

/// One for each kernel name, though a name may be launched in several ways.
std::vector<const kernel_type*> distinct_kernels();

}  // namespace sycl::detail
