#include <algorithm>
#include <bit>

#include "backends/level_zero/stream.hpp"
#include "backends/tbb/host_memory.hpp"

namespace sluice::backend::level_zero {

ZeDevice& ZeStream::device_that_reaches(const Address& address) const {
  if (std::holds_alternative<HostAddress>(address)) return device_;
  return context_.device_that_reaches(pointer_to(address), device_);
}

std::byte* ZeStream::scratch(UsmKind kind, std::size_t bytes) {
  const std::shared_ptr<std::byte> memory = allocate_in(context_.handle(), kind, &device_, bytes);
  keepsakes_.push_back(memory);
  return memory.get();
}

void ZeStream::copy_bytes(std::byte* to, const std::byte* from, std::size_t bytes) {
  enqueue("zeCommandListAppendMemoryCopy", [&](ze_command_list_handle_t list) {
    return zeCommandListAppendMemoryCopy(list, to, from, bytes, nullptr, 0, nullptr);
  });
}

void ZeStream::copy_rows(Rows to, Rows from, Shape shape) {
  const auto [row_bytes, rows] = shape;
  if (rows == 1 || (to.pitch == row_bytes && from.pitch == row_bytes)) {
    return copy_bytes(to.first, from.first, row_bytes * rows);
  }
  // Regions are described in 32 bits.
  const std::size_t batch =
      std::max<std::size_t>(UINT32_MAX / std::max({to.pitch, from.pitch, row_bytes}), 1);
  for (std::size_t row = 0; row < rows; row += batch) {
    std::byte* target = to.first + row * to.pitch;
    const std::byte* source = from.first + row * from.pitch;
    if (batch == 1) {
      copy_bytes(target, source, row_bytes);
      continue;
    }
    ze_copy_region_t region{};
    region.width = row_bytes;
    region.height = std::min(batch, rows - row);
    enqueue("zeCommandListAppendMemoryCopyRegion", [&](ze_command_list_handle_t list) {
      return zeCommandListAppendMemoryCopyRegion(list, target, &region, to.pitch, 0, source, &region,
                                                 from.pitch, 0, nullptr, 0, nullptr);
    });
  }
}

void ZeStream::do_copy(const Copy& copy) {
  const Rows to{pointer_to(copy.to), copy.to_pitch};
  const Rows from{pointer_to(copy.from), copy.from_pitch};
  const Shape shape{copy.row_bytes, copy.rows};
  const bool in_place = to.first == from.first && (shape.rows == 1 || to.pitch == from.pitch);
  if (in_place || shape.row_bytes == 0 || shape.rows == 0) return;
  ZeDevice& reader = device_that_reaches(copy.from);
  ZeDevice& writer = device_that_reaches(copy.to);
  const auto transfer = [&] {
    if (&reader == &writer) return on(reader, [&](ZeStream& stream) { stream.copy_rows(to, from, shape); });
    const std::shared_ptr<std::byte> staging =
        allocate_in(context_.handle(), UsmKind::host, nullptr, shape.row_bytes * shape.rows);
    const Rows staged{staging.get(), shape.row_bytes};
    const auto step = [&](ZeDevice& device, Rows target, Rows source) {
      on(device, [&](ZeStream& stream) {
        stream.keepsakes_.push_back(staging);
        stream.copy_rows(target, source, shape);
      });
    };
    step(reader, staged, from);
    step(writer, to, staged);
  };
  may_block(copy) ? with_host_memory(transfer) : whole_or_drained(transfer);
}

void ZeStream::fill_by_doubling(const Fill& fill) {
  constexpr std::size_t seed_limit = 64 << 10;
  const std::size_t period = fill.pattern.size();
  const std::size_t seed_bytes = std::min(fill.bytes, std::max<std::size_t>(seed_limit / period, 1) * period);
  std::byte* seed = scratch(UsmKind::host, seed_bytes);
  fill_host(seed, seed_bytes, fill.pattern);
  copy_bytes(pointer_to(fill.to), seed, seed_bytes);
  finish_fill(fill, seed_bytes, [&](const Copy& copy) {
    copy_bytes(pointer_to(copy.to), pointer_to(copy.from), copy.row_bytes);
  });
}

void ZeStream::do_fill(const Fill& fill) {
  if (fill.bytes == 0) return;
  std::byte* to = pointer_to(fill.to);
  const auto pattern = shortest_period(fill.pattern);
  // The application's own allocations come here as pageable memory too.
  if (std::holds_alternative<HostAddress>(fill.to) && !context_.knows(to))
    return with_host_memory([&] { fill_host(to, fill.bytes, pattern); });
  ZeDevice& device = context_.device_that_reaches(to, device_);
  const bool driver_can = std::has_single_bit(pattern.size()) &&
                          pattern.size() <= device.limits().max_fill_pattern &&
                          reinterpret_cast<std::uintptr_t>(to) % pattern.size() == 0;
  whole_or_drained([&] {
    on(device, [&](ZeStream& stream) {
      if (!driver_can) return stream.fill_by_doubling(fill);
      stream.enqueue("zeCommandListAppendMemoryFill", [&](ze_command_list_handle_t list) {
        return zeCommandListAppendMemoryFill(list, to, pattern.data(), pattern.size(), fill.bytes, nullptr, 0,
                                             nullptr);
      });
    });
  });
}

void ZeStream::do_prefetch(const void* pointer, std::size_t bytes) {
  if (bytes == 0) return;
  whole_or_drained([&] {
    enqueue("zeCommandListAppendMemoryPrefetch", [&](ze_command_list_handle_t list) {
      return zeCommandListAppendMemoryPrefetch(list, pointer, bytes);
    });
  });
}

/// The core of Level Zero copies images only from and to packed device memory.
void ZeStream::transfer_image(const ZeImage& image, std::byte* host, Direction direction) {
  const ImageLayout& layout = image.layout();
  const auto [width, height, depth] = layout.extent;
  const std::size_t row_bytes = width * layout.texel_bytes;
  const std::size_t row_pitch = std::max(layout.row_pitch, row_bytes);
  const std::size_t slice_pitch = std::max(layout.slice_pitch, row_pitch * height);
  const std::size_t slices_at_once = slice_pitch == row_pitch * height ? depth : 1;
  std::byte* packed = scratch(UsmKind::device, row_bytes * height * depth);

  if (direction == Direction::from_image) {
    enqueue("zeCommandListAppendImageCopyToMemory", [&](ze_command_list_handle_t list) {
      return zeCommandListAppendImageCopyToMemory(list, packed, image.handle(), nullptr, nullptr, 0, nullptr);
    });
  }
  for (std::size_t slice = 0; slice < depth; slice += slices_at_once) {
    Rows to{packed + slice * row_bytes * height, row_bytes};
    Rows from{host + slice * slice_pitch, row_pitch};
    if (direction == Direction::from_image) std::swap(to, from);
    copy_rows(to, from, {row_bytes, height * slices_at_once});
  }
  if (direction == Direction::to_image) {
    enqueue("zeCommandListAppendImageCopyFromMemory", [&](ze_command_list_handle_t list) {
      return zeCommandListAppendImageCopyFromMemory(list, image.handle(), packed, nullptr, nullptr, 0,
                                                    nullptr);
    });
  }
}

void ZeStream::do_write_image(Memory& image, const std::byte* host) {
  with_host_memory([&] {
    transfer_image(static_cast<ZeImage&>(image), const_cast<std::byte*>(host), Direction::to_image);
  });
}

void ZeStream::do_read_image(Memory& image, std::byte* host) {
  with_host_memory([&] { transfer_image(static_cast<ZeImage&>(image), host, Direction::from_image); });
}

}  // namespace sluice::backend::level_zero
