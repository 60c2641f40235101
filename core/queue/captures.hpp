#pragma once

#include <span>

#include "core/queue/command_group.hpp"

/// Reading a closure's bytes for the accessors that it holds, or points to.
namespace sycl::detail {

enum class local_accessors { allowed, refused };

/// Refuses a closure that refers to an accessor which died with the command group's function, holds a
/// placeholder that the group has not required, or holds a local accessor where there can be none.
void check_captures(std::span<const std::byte> closure, command_group& group, reference_members references,
                    local_accessors locals);

/// A copy of a required accessor inside a closure.
struct captured_accessor {
  /// Of its access_core, whose first word is the pointer to replace.
  std::size_t closure_offset;
  std::size_t access;
};

boost::container::small_vector<captured_accessor, 6> find_accessors(std::span<const std::byte> closure,
                                                                    const command_group& group);

}  // namespace sycl::detail
