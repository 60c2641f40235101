#include "objects.hpp"

#include <map>

namespace test_driver {
namespace {

auto& objects() {
  static auto& objects = *new std::map<const void*, std::shared_ptr<Object>>;
  return objects;
}

}  // namespace

void enrol(const std::shared_ptr<Object>& object, const char* kind, Object* parent, Device* device) {
  static std::uintptr_t serial = 0;
  object->kind = kind;
  object->handle = reinterpret_cast<void*>(++serial * alignof(std::max_align_t));
  object->parent = parent;
  object->context = parent ? parent->context : dynamic_cast<Context*>(object.get());
  object->device = device;
  if (parent) ++parent->children;
  objects().emplace(object->handle, object);
}

Object* find_object(const void* handle) {
  const auto found = objects().find(handle);
  return found == objects().end() ? nullptr : found->second.get();
}

void destroy(Object& object) {
  const std::string kind = object.kind;
  if (object.uses > 0) violation(ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, kind + " destroyed in use");
  if (object.children > 0) {
    const auto leaked = live_objects([&](const Object& other) { return other.parent == &object; });
    violation(ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, kind + " destroyed, which leaks its " + leaked.front());
  }
  if (object.parent) --object.parent->children;
  object.destroyed = true;
  objects().erase(objects().find(object.handle));
}

std::vector<std::string> live_objects(const std::function<bool(const Object&)>& selected) {
  std::vector<std::string> kinds;
  for (const auto& [handle, object] : objects()) {
    if (selected(*object)) kinds.emplace_back(object->kind);
  }
  return kinds;
}

}  // namespace test_driver
