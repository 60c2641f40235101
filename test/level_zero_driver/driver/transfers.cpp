#include <bit>
#include <cstring>

#include "commands.hpp"

namespace test_driver {
namespace {

/// Bytes in a row, rows in a slice, and slices.
using Extent = std::array<std::size_t, 3>;

struct Box {
  std::byte* row(std::size_t y, std::size_t z) const { return start + y * row_pitch + z * slice_pitch; }
  std::byte* end(const Extent& extent) const { return row(extent[1] - 1, extent[2] - 1) + extent[0]; }

  std::byte* start;
  std::size_t row_pitch;
  std::size_t slice_pitch;
};

struct ImageBox {
  Box box;
  Extent extent;
};

std::byte* as_bytes(const void* pointer) { return static_cast<std::byte*>(const_cast<void*>(pointer)); }

bool overlap(const Box& a, const Box& b, const Extent& extent) {
  if (a.end(extent) <= b.start || b.end(extent) <= a.start) return false;
  std::vector<std::byte*> rows;
  for (std::size_t z = 0; z < extent[2]; ++z) {
    for (std::size_t y = 0; y < extent[1]; ++y) rows.insert(rows.end(), {a.row(y, z), b.row(y, z)});
  }
  std::ranges::sort(rows);
  return std::ranges::adjacent_find(rows, [&](auto* row, auto* next) { return row + extent[0] > next; }) !=
         rows.end();
}

void append_box_copy(Appender& appender, const Box& to, const Box& from, const Extent& extent) {
  forbid(overlap(to, from, extent), ZE_RESULT_ERROR_OVERLAPPING_REGIONS, "the regions of a copy overlap");
  appender.append([=] {
    for (std::size_t z = 0; z < extent[2]; ++z) {
      for (std::size_t y = 0; y < extent[1]; ++y) std::memcpy(to.row(y, z), from.row(y, z), extent[0]);
    }
  });
}

Box use_box(Appender& appender, const Box& box, const Extent& extent) {
  appender.use_memory(box.start, box.end(extent) - box.start);
  return box;
}

Box use_packed(Appender& appender, const void* pointer, const Extent& extent) {
  return use_box(appender, {as_bytes(pointer), extent[0], extent[0] * extent[1]}, extent);
}

ImageBox use_image(Appender& appender, ze_image_handle_t handle, const ze_image_region_t* region) {
  auto& image = get<Image>(handle);
  appender.use(image);
  Extent origin{};
  Extent extent = image.extent;
  if (region) {
    origin = {region->originX, region->originY, region->originZ};
    extent = {region->width, region->height, region->depth};
  }
  for (std::size_t axis = 0; axis < extent.size(); ++axis) {
    forbid(extent[axis] == 0 || origin[axis] + extent[axis] > image.extent[axis],
           ZE_RESULT_ERROR_INVALID_SIZE, "a region is empty or leaves its image");
  }
  const std::size_t row_pitch = image.extent[0] * image.texel_bytes;
  Box box{image.texels.data(), row_pitch, row_pitch * image.extent[1]};
  box.start = box.row(origin[1], origin[2]) + origin[0] * image.texel_bytes;
  return {box, {extent[0] * image.texel_bytes, extent[1], extent[2]}};
}

void append_copy(ze_command_list_handle_t list, void* to, const void* from, std::size_t bytes,
                 ze_event_handle_t signal, std::uint32_t wait_count, ze_event_handle_t* waits) {
  Appender appender(list, signal, wait_count, waits);
  const Extent extent{bytes, 1, 1};
  // Intel's driver stages an upload of ordinary memory as it is appended, unless it has events to wait for.
  if (appender.list().engine && wait_count == 0 && !find_allocation(from) && find_allocation(to)) {
    appender.use_memory(from, bytes);
    appender.use_memory(to, bytes);
    return appender.append([to, staged = std::vector(as_bytes(from), as_bytes(from) + bytes)] {
      std::memcpy(to, staged.data(), staged.size());
    });
  }
  append_box_copy(appender, use_packed(appender, to, extent), use_packed(appender, from, extent), extent);
}

void append_region_copy(ze_command_list_handle_t list, void* to, const ze_copy_region_t* to_region,
                        std::uint32_t to_pitch, std::uint32_t to_slice_pitch, const void* from,
                        const ze_copy_region_t* from_region, std::uint32_t from_pitch,
                        std::uint32_t from_slice_pitch, ze_event_handle_t signal, std::uint32_t wait_count,
                        ze_event_handle_t* waits) {
  Appender appender(list, signal, wait_count, waits);
  // A depth of zero asks for two dimensions.
  const auto extent_of = [](const ze_copy_region_t* region) {
    return Extent{region->width, region->height, std::max(region->depth, 1U)};
  };
  const Extent extent = extent_of(to_region);
  forbid(extent != extent_of(from_region) || extent[0] == 0 || extent[1] == 0, ZE_RESULT_ERROR_INVALID_SIZE,
         "the regions of a copy are empty or differ in size");
  const auto use = [&](Box box, const ze_copy_region_t* region) {
    box.start = box.row(region->originY, region->depth ? region->originZ : 0) + region->originX;
    return use_box(appender, box, extent);
  };
  append_box_copy(appender, use({as_bytes(to), to_pitch, to_slice_pitch}, to_region),
                  use({as_bytes(from), from_pitch, from_slice_pitch}, from_region), extent);
}

void append_fill(ze_command_list_handle_t list, void* to, const void* pattern, std::size_t pattern_bytes,
                 std::size_t bytes, ze_event_handle_t signal, std::uint32_t wait_count,
                 ze_event_handle_t* waits) {
  Appender appender(list, signal, wait_count, waits);
  forbid(!std::has_single_bit(pattern_bytes) || pattern_bytes > appender.list().group->max_fill_pattern ||
             bytes % pattern_bytes != 0,
         ZE_RESULT_ERROR_INVALID_SIZE, "a fill's pattern has a size that the queue group does not take");
  forbid(!appender.use_memory(to, bytes), ZE_RESULT_ERROR_INVALID_ARGUMENT,
         "a fill is of memory that the device cannot access");
  appender.append([=, value = std::vector(as_bytes(pattern), as_bytes(pattern) + pattern_bytes)] {
    for (std::size_t done = 0; done < bytes; done += value.size()) {
      std::memcpy(as_bytes(to) + done, value.data(), value.size());
    }
  });
}

void append_image_region_copy(ze_command_list_handle_t list, ze_image_handle_t to, ze_image_handle_t from,
                              const ze_image_region_t* to_region, const ze_image_region_t* from_region,
                              ze_event_handle_t signal, std::uint32_t wait_count, ze_event_handle_t* waits) {
  Appender appender(list, signal, wait_count, waits);
  const ImageBox target = use_image(appender, to, to_region);
  const ImageBox source = use_image(appender, from, from_region);
  forbid(std::memcmp(&get<Image>(to).format, &get<Image>(from).format, sizeof(ze_image_format_t)) != 0 ||
             target.extent != source.extent,
         ZE_RESULT_ERROR_INVALID_ARGUMENT, "the images of a copy differ in format or size");
  append_box_copy(appender, target.box, source.box, target.extent);
}

void append_image_copy(ze_command_list_handle_t list, ze_image_handle_t to, ze_image_handle_t from,
                       ze_event_handle_t signal, std::uint32_t wait_count, ze_event_handle_t* waits) {
  append_image_region_copy(list, to, from, nullptr, nullptr, signal, wait_count, waits);
}

void append_image_read(ze_command_list_handle_t list, void* to, ze_image_handle_t from,
                       const ze_image_region_t* region, ze_event_handle_t signal, std::uint32_t wait_count,
                       ze_event_handle_t* waits) {
  Appender appender(list, signal, wait_count, waits);
  const auto [box, extent] = use_image(appender, from, region);
  append_box_copy(appender, use_packed(appender, to, extent), box, extent);
}

void append_image_write(ze_command_list_handle_t list, ze_image_handle_t to, const void* from,
                        const ze_image_region_t* region, ze_event_handle_t signal, std::uint32_t wait_count,
                        ze_event_handle_t* waits) {
  Appender appender(list, signal, wait_count, waits);
  const auto [box, extent] = use_image(appender, to, region);
  append_box_copy(appender, box, use_packed(appender, from, extent), extent);
}

void append_prefetch(ze_command_list_handle_t list, const void* pointer, std::size_t bytes) {
  Appender appender(list);
  forbid(!appender.use_memory(pointer, bytes), ZE_RESULT_ERROR_INVALID_ARGUMENT,
         "a hint is about memory that the device cannot access");
  appender.append();
}

void append_advice(ze_command_list_handle_t list, ze_device_handle_t device, const void* pointer,
                   std::size_t bytes, ze_memory_advice_t) {
  get_device(device);
  append_prefetch(list, pointer, bytes);
}

void append_timestamp(ze_command_list_handle_t list, std::uint64_t* to, ze_event_handle_t signal,
                      std::uint32_t wait_count, ze_event_handle_t* waits) {
  Appender appender(list, signal, wait_count, waits);
  forbid(!appender.use_memory(to, sizeof *to), ZE_RESULT_ERROR_INVALID_ARGUMENT,
         "a timestamp goes to memory that the device cannot access");
  appender.append([to] { *to = device_ticks(); });
}

}  // namespace

void serve_transfers(ze_command_list_dditable_t& table) {
  table.pfnAppendMemoryCopy = exclusive<append_copy>;
  table.pfnAppendMemoryCopyRegion = exclusive<append_region_copy>;
  table.pfnAppendMemoryFill = exclusive<append_fill>;
  table.pfnAppendImageCopy = exclusive<append_image_copy>;
  table.pfnAppendImageCopyRegion = exclusive<append_image_region_copy>;
  table.pfnAppendImageCopyToMemory = exclusive<append_image_read>;
  table.pfnAppendImageCopyFromMemory = exclusive<append_image_write>;
  table.pfnAppendMemoryPrefetch = exclusive<append_prefetch>;
  table.pfnAppendMemAdvise = exclusive<append_advice>;
  table.pfnAppendWriteGlobalTimestamp = exclusive<append_timestamp>;
}

}  // namespace test_driver
