#include <sycl/stream.hpp>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <sycl/buffer.hpp>

#include "core/kernel/stream_text.hpp"
#include "core/queue/command_group.hpp"
#include "support/log.hpp"

namespace sycl {
namespace {

using detail::stream_record;

/// A character takes a record at most, and manipulators take some too. Very large streams get less for each
/// character, since their logs are copied whole from a device.
std::size_t records_for(std::size_t characters) {
  constexpr std::size_t spare = 256, generous_up_to = std::size_t{1} << 21, most = std::size_t{1} << 26;
  const std::size_t generous = std::min(characters, generous_up_to);
  return std::min(spare + 2 * generous + (characters - generous) / 4, most);
}

void print(std::span<const stream_record> log, std::size_t size) {
  const std::size_t capacity = log.size() - 1;
  std::uint32_t count = 0;
  std::memcpy(&count, &log.front().value, sizeof count);
  const std::string text = sluice::stream_text(log.subspan(1, std::min<std::size_t>(count, capacity)));
  std::fwrite(text.data(), 1, std::min(text.size(), size), stdout);
  std::fflush(stdout);
  if (count > capacity || text.size() > size) {
    sluice::log::warning("a kernel's output is cut short: its sycl::stream has a total size of {}", size);
  }
}

accessor<stream_record> open_log(std::size_t size, handler& group) {
  buffer<stream_record> log{range<1>(1 + records_for(size))};
  detail::buffer_impl& storage = *detail::impl_access::impl(log);
  detail::set_name(storage, "sycl::stream");
  *static_cast<stream_record*>(detail::initial_storage(storage)) = {};

  accessor<stream_record> records(log, group);
  detail::command_group::of(group).follow_with([log, size](handler& next) mutable {
    const accessor written(log, next, read_only_host_task);
    next.host_task([written, size] { print({&written[0], written.size()}, size); });
  });
  return records;
}

}  // namespace

stream::stream(std::size_t total_buffer_size, std::size_t work_item_buffer_size, handler& group,
               const property_list&)
    : log_(open_log(total_buffer_size, group)),
      size_(total_buffer_size),
      work_item_size_(work_item_buffer_size) {}

}  // namespace sycl
