#pragma once

#include <cuda.h>

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "../control.hpp"

/// How a call enters the driver, how it is refused, and what handles stand for.
namespace cuda_test_driver {

/// Guards all of the driver's state. Every call holds it, except while it waits.
std::mutex& state_mutex();
/// Notified whenever an operation is enqueued or completes.
std::condition_variable_any& progress();
Control::Traffic& traffic();
std::size_t& query_count();

struct Refusal {
  CUresult result;
};

/// For what an application may try: the result is all that happens.
inline void require(bool condition, CUresult result) {
  if (!condition) throw Refusal{result};
}

/// For what cuda.h forbids: printed, and remembered so that ignoring the result does not help.
void report_violation(const std::string& rule);
void forbid(bool condition, CUresult result, const char* rule);

CUresult enter(const std::function<void()>& body);
/// For calls that Control::fail_after passes over.
CUresult enter_surely(const std::function<void()>& body);

struct Object {
  virtual ~Object() = default;
  /// Whether Control::live_objects counts it.
  virtual bool is_counted() const { return true; }
};

/// Handles are serial numbers, so that a stale one never finds a newer object.
void* enrol(std::shared_ptr<Object> object);
std::shared_ptr<Object> find_object(const void* handle);
void forget(const void* handle);

template <class Handle>
void publish(std::shared_ptr<Object> object, Handle* handle) {
  *handle = static_cast<Handle>(enrol(std::move(object)));
}

template <class T>
std::shared_ptr<T> get(const void* handle) {
  auto object = std::dynamic_pointer_cast<T>(find_object(handle));
  forbid(!object, CUDA_ERROR_INVALID_HANDLE, "a handle is no live object of its type");
  return object;
}

template <class T>
CUresult destroy(const void* handle) {
  return enter_surely([&] {
    get<T>(handle);
    forget(handle);
  });
}

}  // namespace cuda_test_driver
