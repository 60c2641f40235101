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

bool may_point_to_an_accessor(std::span<const std::byte> closure, const command_group& group) {
  std::uintptr_t lowest = UINTPTR_MAX;
  std::uintptr_t highest = 0;
  for (const declared_access& access : group.accesses()) {
    if (!access.dead_address) continue;
    lowest = std::min(lowest, reinterpret_cast<std::uintptr_t>(access.dead_address));
    highest = std::max(highest, reinterpret_cast<std::uintptr_t>(access.dead_address));
  }
  for (std::size_t offset = 0; offset + word <= closure.size(); offset += word) {
    if (const auto bits = read_at<std::uintptr_t>(closure, offset); lowest <= bits && bits <= highest)
      return true;
  }
  return false;
}

// A by-value capture may hold any stale address in its padding or its unset elements. So only a closure whose
// type can hold a reference is asked this, and an accessor that it also has a copy of is let through.
[[gnu::noinline]] void check_references(std::span<const std::byte> closure, command_group& group) {
  boost::container::small_vector<const void*, 16> words;
  for (std::size_t offset = 0; offset + word <= closure.size(); offset += word)
    words.push_back(read_at<const void*>(closure, offset));
  std::sort(words.begin(), words.end(), std::less<>());
  boost::container::small_vector<bool, 16> copied(group.accesses().size(), false);
  for (const captured_accessor& copy : find_accessors(closure, group)) copied[copy.access] = true;

  for (std::size_t access = 0; access < copied.size(); ++access) {
    const void* address = group.accesses()[access].dead_address;
    if (!address || copied[access] || !std::binary_search(words.begin(), words.end(), address, std::less<>()))
      continue;
    const sluice::memory::Requirement& requirement = group.requirements()[access];
    fail(errc::invalid,
         "the accessor to {} made at {}:{} is captured by reference, and is gone before the command runs: "
         "capture it by value, as with [=]",
         requirement.record->label(), requirement.where.file ? requirement.where.file : "?",
         requirement.where.line);
  }
}

[[gnu::noinline]] void check_placeholder(std::span<const std::byte> closure, const command_group& group,
                                         std::size_t identity_offset) {
  const std::size_t offset = identity_offset - offsetof(access_core, identity);
  if (offset > identity_offset || offset + sizeof(access_core) > closure.size()) return;
  const auto core = read_at<access_core>(closure, offset);
  if (group.find_access(core) || !memory_object::has_placeholders(core.object)) return;
  fail(errc::kernel_argument, "a placeholder accessor to {} is used without handler::require",
       core.object->record().label());
}

}  // namespace

void check_captures(std::span<const std::byte> closure, command_group& group, reference_members references,
                    local_accessors locals) {
  if (references == reference_members::possible && may_point_to_an_accessor(closure, group))
    check_references(closure, group);
  for (std::size_t offset = 0; offset + word <= closure.size(); offset += word) {
    const auto identity = read_at<access_identity>(closure, offset);
    if (identity.is(access_identity::kind::placeholder)) check_placeholder(closure, group, offset);
    if (locals == local_accessors::refused && identity.is(access_identity::kind::local))
      fail(errc::kernel_argument, "a local accessor needs a kernel with work-groups: use an nd_range");
  }
}

boost::container::small_vector<captured_accessor, 6> find_accessors(std::span<const std::byte> closure,
                                                                    const command_group& group) {
  boost::container::small_vector<captured_accessor, 6> found;
  for (std::size_t offset = 0; offset + sizeof(access_core) <= closure.size(); offset += word) {
    if (const declared_access* access = group.find_access(read_at<access_core>(closure, offset)))
      found.push_back({offset, group.index_of(*access)});
  }
  return found;
}

}  // namespace sycl::detail
