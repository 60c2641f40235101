#pragma once

#include <pthread.h>

namespace sluice {

/// The process's one T. It is never destroyed, so static objects may use it. A child of fork gets a new one,
/// since the threads that knew the parent's, or held its locks, are gone.
template <class T>
T& per_process() {
  static T* instance = [] {
    pthread_atfork(nullptr, nullptr, [] {
      // The parent's objects still point to the old one.
      [[gnu::used]] static T* parents;
      parents = instance;
      instance = new T;
    });
    return new T;
  }();
  return *instance;
}

}  // namespace sluice
