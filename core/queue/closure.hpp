#pragma once

#include <memory>
#include <span>
#include <utility>

#include <sycl/handler.hpp>

namespace sycl::detail {

/// A callable of the application's, in a command's room.
struct stored_closure {
  void* address = nullptr;
  const closure_type* type = nullptr;

  std::span<std::byte> bytes() const { return {static_cast<std::byte*>(address), type->size}; }
};

/// Owns a stored closure.
class owned_closure {
 public:
  explicit owned_closure(stored_closure closure) : closure_(closure) {}
  owned_closure(owned_closure&& other) noexcept
      : closure_(std::exchange(other.closure_, {})), referent_(std::move(other.referent_)) {}
  ~owned_closure() {
    if (closure_.address && closure_.type->destroy) closure_.type->destroy(closure_.address);
  }

  void* address() const { return closure_.address; }
  std::span<std::byte> bytes() const { return closure_.bytes(); }
  /// Keeps something that the closure points to for as long as the closure.
  void keep_alive(std::shared_ptr<const void> referent) { referent_ = std::move(referent); }

 private:
  stored_closure closure_;
  std::shared_ptr<const void> referent_;
};

}  // namespace sycl::detail
