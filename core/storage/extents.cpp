#include "core/storage/extents.hpp"

#include "core/runtime/errors.hpp"
#include "core/storage/memory_object.hpp"

namespace sycl::detail {

using sluice::graph::AccessMode;

namespace {

AccessMode mode_of(const access_request& request) {
  switch (request.mode) {
    case access_mode::read: return AccessMode::read;
    case access_mode::discard_write:
    case access_mode::discard_read_write: return AccessMode::discard;
    case access_mode::write:
    case access_mode::read_write:
    case access_mode::atomic: break;
  }
  if (request.core.identity.no_init()) return AccessMode::discard;
  return request.mode == access_mode::write ? AccessMode::write : AccessMode::read_write;
}

}  // namespace

[[gnu::noinline]] std::string extents_text(const std::size_t (&extents)[3], const access_shape& shape) {
  int first = 0;
  while (first < 2 && shape.extent[first] == 1 && shape.range[first] == 1 && shape.offset[first] == 0)
    ++first;
  std::string text;
  for (int d = first; d < 3; ++d) text += fmt::format("{}{}", d == first ? "{" : ", ", extents[d]);
  return text + "}";
}

std::size_t checked_bytes(const access_shape& shape, const char* what) {
  std::size_t bytes = shape.element_bytes;
  bool overflows = false;
  for (const std::size_t extent : shape.extent) {
    if (extent == 0) return 0;
    overflows = __builtin_mul_overflow(bytes, extent, &bytes) || overflows;
  }
  if (overflows || bytes > PTRDIFF_MAX) {
    fail(errc::invalid, "the size of {} overflows: {} elements of {} bytes", what,
         extents_text(shape.extent, shape), shape.element_bytes);
  }
  return bytes;
}

void check_bounds(const access_shape& shape, const char* what) {
  for (int d = 0; d < 3; ++d) {
    if (shape.range[d] > shape.extent[d] || shape.offset[d] > shape.extent[d] - shape.range[d]) [[unlikely]] {
      fail(errc::invalid, "{} of range {} at offset {} does not fit its buffer of range {}", what,
           extents_text(shape.range, shape), extents_text(shape.offset, shape),
           extents_text(shape.extent, shape));
    }
  }
}

sluice::memory::Box box_of(const access_shape& shape) {
  const std::size_t row_pitch = shape.extent[2] * shape.element_bytes;
  const std::size_t slice_pitch = shape.extent[1] * row_pitch;
  return {.offset = shape.offset[0] * slice_pitch + shape.offset[1] * row_pitch +
                    shape.offset[2] * shape.element_bytes,
          .row_bytes = shape.range[2] * shape.element_bytes,
          .rows = shape.range[1],
          .row_pitch = row_pitch,
          .slices = shape.range[0],
          .slice_pitch = slice_pitch};
}

sluice::memory::Requirement requirement_of(const access_request& request, source_location where) {
  sluice::memory::Record& record = request.core.object->record();
  sluice::memory::Box box = box_of(request.shape);
  // An accessor knows its first element and its offset, and so where its sub-buffer starts.
  const auto first =
      static_cast<std::size_t>(static_cast<std::byte*>(request.core.data) - record.host_data());
  const std::size_t origin = first - box.offset;
  box.offset = first;
  return {.record = &record,
          .site = nullptr,
          .mode = mode_of(request),
          .extent = {origin, origin + request.shape.extent[0] * box.slice_pitch},
          .box = box,
          .where = to_graph(where)};
}

}  // namespace sycl::detail
