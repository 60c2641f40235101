#pragma once

#include <cstdint>
#include <utility>

namespace sluice::graph {

class Command;

/// Whether a reference's holder is likely to ask when the command ended. A device records a marker only
/// after a command that has such a holder. The values are the weights in a command's reference count.
enum class Interest : std::uint64_t { in_its_end = 1, none = std::uint64_t{1} << 32 };

template <Interest interest>
class Reference {
 public:
  static constexpr auto weight = static_cast<std::uint64_t>(interest);

  Reference() = default;
  explicit Reference(Command& command);
  Reference(const Reference& other) : Reference(other ? Reference(*other) : Reference()) {}
  Reference(Reference&& other) noexcept : command_(other.detach()) {}
  Reference& operator=(Reference other) noexcept {
    std::swap(command_, other.command_);
    return *this;
  }
  ~Reference();

  /// Hand the count to a raw pointer, and take it back.
  Command* detach() { return std::exchange(command_, nullptr); }
  static Reference adopt(Command* command) {
    Reference reference;
    reference.command_ = command;
    return reference;
  }

  Command* get() const { return command_; }
  Command* operator->() const { return command_; }
  Command& operator*() const { return *command_; }
  explicit operator bool() const { return command_ != nullptr; }

 private:
  Command* command_ = nullptr;
};

/// As an event holds its command.
using CommandRef = Reference<Interest::in_its_end>;
/// Only keeps the node from being recycled.
using NodeRef = Reference<Interest::none>;

}  // namespace sluice::graph
