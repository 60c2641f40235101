#pragma once

// Queues and samplers are made with the calls of OpenCL 1.2, which every later driver has too.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "backends/handles.hpp"

/// OpenCL's C interface, with errors as exceptions and references as objects.
namespace sluice::backend::opencl {

/// Throws "<call> failed with <the error's name>".
[[noreturn]] void fail(cl_int status, std::string_view call);

template <class... Facts>
void check(cl_int status, fmt::format_string<Facts...> call, Facts&&... facts) {
  if (status != CL_SUCCESS) [[unlikely]]
    fail(status, fmt::format(call, std::forward<Facts>(facts)...));
}

/// One counted reference to an OpenCL object, or null.
template <class Handle, auto retain, auto release>
class Reference {
 public:
  Reference() = default;
  /// Takes over the reference that a clCreate call gave.
  explicit Reference(Handle created) : handle_(created) {}
  Reference(const Reference& other) : handle_(other.handle_) { add_reference(); }
  Reference(Reference&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Reference& operator=(Reference other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Reference() {
    if (handle_) release(handle_);
  }

  /// Takes a reference of its own to the application's handle.
  static Reference adopt(NativeHandle native) {
    const auto handle = from_handle<Handle>(native);
    check(retain(handle), "taking a reference to the handle {}", static_cast<void*>(handle));
    return Reference(handle);
  }

  Handle get() const { return handle_; }
  /// As a list of one.
  const Handle* address() const { return &handle_; }
  explicit operator bool() const { return handle_ != nullptr; }
  void add_reference() const {
    if (handle_) retain(handle_);
  }

 private:
  Handle handle_ = nullptr;
};

using ContextReference = Reference<cl_context, clRetainContext, clReleaseContext>;
using QueueReference = Reference<cl_command_queue, clRetainCommandQueue, clReleaseCommandQueue>;
using EventReference = Reference<cl_event, clRetainEvent, clReleaseEvent>;
using MemReference = Reference<cl_mem, clRetainMemObject, clReleaseMemObject>;
using SamplerReference = Reference<cl_sampler, clRetainSampler, clReleaseSampler>;
using ProgramReference = Reference<cl_program, clRetainProgram, clReleaseProgram>;
using KernelReference = Reference<cl_kernel, clRetainKernel, clReleaseKernel>;

/// A backend object whose native handle is a counted reference.
template <class Base, class NativeReference>
class Wrapper : public Base {
 public:
  template <class... Arguments>
  explicit Wrapper(NativeReference reference, Arguments&&... arguments)
      : Base(std::forward<Arguments>(arguments)...), reference_(std::move(reference)) {}

  auto handle() const { return reference_.get(); }
  NativeHandle native() const final { return to_handle(handle()); }
  void retain_native() const final { reference_.add_reference(); }

 private:
  NativeReference reference_;
};

/// The answer of a clGet...Info function, given its leading arguments; zero if the driver has none.
template <class T, class Function, class... Keys>
T query(Function function, Keys... keys) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some answers are handles
  return function(keys..., sizeof(T), &value, nullptr) == CL_SUCCESS ? value : T{};
}

template <class T, class Function, class... Keys>
std::vector<T> query_list(Function function, Keys... keys) {
  std::size_t bytes = 0;
  if (function(keys..., 0, nullptr, &bytes) != CL_SUCCESS) return {};
  std::vector<T> values(bytes / sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  if (function(keys..., bytes, values.data(), nullptr) != CL_SUCCESS) return {};
  return values;
}

template <class Function, class... Keys>
std::string query_text(Function function, Keys... keys) {
  const std::vector<char> text = query_list<char>(function, keys...);
  return {text.begin(), std::ranges::find(text, '\0')};
}

/// The parts between separators that are not empty.
std::vector<std::string> split(const std::string& text, char separator);

}  // namespace sluice::backend::opencl
