#pragma once

#include <memory>
#include <string>
#include <vector>

#include "calls.hpp"

namespace test_driver {

struct Context;
struct Device;

/// What a handle stands for. Handles are serial numbers, so that a stale one never finds a newer object.
struct Object : std::enable_shared_from_this<Object> {
  virtual ~Object() = default;

  const char* kind = nullptr;
  void* handle = nullptr;
  /// What must be destroyed after this object.
  Object* parent = nullptr;
  Context* context = nullptr;
  /// Null unless only one device may use the object.
  Device* device = nullptr;
  /// Submitted commands that name the object and are not complete.
  std::size_t uses = 0;
  std::size_t children = 0;
  bool destroyed = false;
};

struct Context : Object {
  static constexpr const char* name = "context";
};

void enrol(const std::shared_ptr<Object>& object, const char* kind, Object* parent, Device* device);
Object* find_object(const void* handle);
/// Refuses an object that is in use, or whose children would leak.
void destroy(Object& object);
/// Describes the live objects for which `selected` holds, one string each.
std::vector<std::string> live_objects(const std::function<bool(const Object&)>& selected);

template <class T>
T& create(Object* parent, Device* device = nullptr) {
  const auto object = std::make_shared<T>();
  enrol(object, T::name, parent, device);
  return *object;
}

template <class T>
T& get(const void* handle) {
  auto* object = dynamic_cast<T*>(find_object(handle));
  if (!object) violation(ZE_RESULT_ERROR_INVALID_ARGUMENT, std::string("a handle is no live ") + T::name);
  return *object;
}

template <class T>
std::shared_ptr<T> share(T& object) {
  return std::static_pointer_cast<T>(object.shared_from_this());
}

template <class Handle>
void publish(const Object& object, Handle* handle) {
  *handle = static_cast<Handle>(object.handle);
}

template <class T, class Handle>
void destroy_handle(Handle handle) {
  destroy(get<T>(handle));
}

}  // namespace test_driver
