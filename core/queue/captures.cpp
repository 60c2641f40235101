#include "core/queue/captures.hpp"

#include <algorithm>
#include <cstring>

#include "core/runtime/errors.hpp"
#include "core/storage/memory_object.hpp"

namespace sycl::detail {
namespace {

constexpr std::size_t word = sizeof(void*);

template <class T>
T read_at(std::span<const std::byte> closure, std::size_t offset) {
  T value;
  std::memcpy(static_cast<void*>(&value), closure.data() + offset, sizeof value);
  return value;
}

auto find_access(std::span<const declared_access> accesses, const access_core& core) {
  return std::ranges::find_if(accesses, [&](const declared_access& access) {
    return access.core.identity == core.identity && access.core.object == core.object;
  });
}

// Padding may hold any stale address, so an accessor that the closure also has a copy of is let through.
void check_reference(std::span<const std::byte> closure, std::span<const declared_access> accesses,
                     std::size_t access, const sluice::memory::Requirement& requirement) {
  const auto copies = find_accessors(closure, accesses);
  if (std::ranges::find(copies, access, &captured_accessor::access) != copies.end()) return;
  fail(errc::invalid,
       "the accessor to {} made at {}:{} is captured by reference, and is gone before the command runs: "
       "capture it by value, as with [=]",
       requirement.record->label(), requirement.where.file ? requirement.where.file : "?",
       requirement.where.line);
}

void check_placeholder(std::span<const std::byte> closure, std::span<const declared_access> accesses,
                       std::size_t identity_offset) {
  const std::size_t offset = identity_offset - offsetof(access_core, identity);
  if (offset > identity_offset || offset + sizeof(access_core) > closure.size()) return;
  const auto core = read_at<access_core>(closure, offset);
  if (find_access(accesses, core) != accesses.end() || !memory_object::has_placeholders(core.object)) return;
  fail(errc::kernel_argument, "a placeholder accessor to {} is used without handler::require",
       core.object->record().label());
}

[[gnu::noinline]] void check_word(std::span<const std::byte> closure, std::size_t offset,
                                  std::span<const declared_access> accesses,
                                  std::span<const sluice::memory::Requirement> requirements,
                                  local_accessors locals) {
  const auto identity = read_at<access_identity>(closure, offset);
  if (identity.is(access_identity::kind::placeholder)) check_placeholder(closure, accesses, offset);
  if (locals == local_accessors::refused && identity.is(access_identity::kind::local)) {
    fail(errc::kernel_argument, "a local accessor needs a kernel with work-groups: use an nd_range");
  }
  const auto* address = read_at<const void*>(closure, offset);
  for (std::size_t access = 0; address && access < accesses.size(); ++access) {
    if (accesses[access].dead_address == address)
      check_reference(closure, accesses, access, requirements[access]);
  }
}

}  // namespace

void check_captures(std::span<const std::byte> closure, std::span<const declared_access> accesses,
                    std::span<const sluice::memory::Requirement> requirements, local_accessors locals) {
  // Every submission comes through here, and hardly any word deserves a second look.
  std::uintptr_t lowest = UINTPTR_MAX;
  std::uintptr_t highest = 0;
  for (const declared_access& access : accesses) {
    if (!access.dead_address) continue;
    lowest = std::min(lowest, reinterpret_cast<std::uintptr_t>(access.dead_address));
    highest = std::max(highest, reinterpret_cast<std::uintptr_t>(access.dead_address));
  }
  for (std::size_t offset = 0; offset + word <= closure.size(); offset += word) {
    const auto identity = read_at<access_identity>(closure, offset);
    if ((identity.bits() <= highest && identity.bits() >= lowest) ||
        identity.is(access_identity::kind::placeholder) || identity.is(access_identity::kind::local))
        [[unlikely]] {
      check_word(closure, offset, accesses, requirements, locals);
    }
  }
}

boost::container::small_vector<captured_accessor, 6> find_accessors(
    std::span<const std::byte> closure, std::span<const declared_access> accesses) {
  boost::container::small_vector<captured_accessor, 6> found;
  for (std::size_t offset = 0; offset + sizeof(access_core) <= closure.size(); offset += word) {
    const auto access = find_access(accesses, read_at<access_core>(closure, offset));
    if (access != accesses.end())
      found.push_back({offset, static_cast<std::size_t>(access - accesses.begin())});
  }
  return found;
}

}  // namespace sycl::detail
