#include "core/queue/transfer_work.hpp"

#include "backends/handles.hpp"
#include "core/runtime/checker.hpp"
#include "core/storage/usm_registry.hpp"

namespace sycl::detail {

namespace graph = sluice::graph;
namespace native = sluice::backend;
using sluice::memory::Box;

namespace {

/// The same bytes in as few, and as long, rows as there can be.
Box simplified(Box box) {
  if (box.bytes() == box.bounds().size()) return Box::of(box.bounds());
  if (box.rows == 1 || box.row_bytes == box.row_pitch) {
    return {.offset = box.offset,
            .row_bytes = box.row_bytes * box.rows,
            .rows = box.slices,
            .row_pitch = box.slice_pitch};
  }
  return box;
}

/// A position in a box, in the order of its elements.
class cursor {
 public:
  cursor(const Box& box, std::size_t done)
      : box_(box), row_(done / box.row_bytes), column_(done % box.row_bytes) {}

  std::size_t offset() const {
    return box_.offset + row_ / box_.rows * box_.slice_pitch + row_ % box_.rows * box_.row_pitch + column_;
  }
  std::size_t left_in_row() const { return box_.row_bytes - column_; }

  /// How many runs of `width` follow at an even pitch, and that pitch.
  std::size_t runs(std::size_t width) const {
    return width == box_.row_bytes ? box_.rows - row_ % box_.rows : left_in_row() / width;
  }
  std::size_t pitch(std::size_t width) const { return width == box_.row_bytes ? box_.row_pitch : width; }

 private:
  const Box& box_;
  std::size_t row_;
  std::size_t column_;
};

}  // namespace

endpoint::endpoint(const context_impl& context, const void* pointer, std::size_t bytes)
    : base_(address_in(context, pointer, bytes)), box_(Box::of({0, bytes})) {}

endpoint::endpoint(const context_impl& context, const void* pointer, const Box& box)
    : base_(address_in(context, pointer, box.bounds().end)), box_(simplified(box)) {}

endpoint::endpoint(native::MemoryAddress address, std::size_t bytes)
    : base_(address), box_(Box::of({0, bytes})) {}

endpoint::endpoint(const sluice::memory::Requirement& requirement)
    : base_(native::HostAddress{requirement.record->host_data()}),
      record_(requirement.record),
      allocation_(requirement.site ? &requirement.record->allocation_at(requirement.site) : nullptr),
      box_(simplified(requirement.box)) {}

bool endpoint::on_device() const {
  const auto* usm = std::get_if<native::UsmAddress>(&base_);
  return allocation_ || std::holds_alternative<native::MemoryAddress>(base_) ||
         (usm && usm->kind != native::UsmKind::host);
}

const void* endpoint::pointer() const { return record_ ? nullptr : native::pointer_to(base_); }

native::Address endpoint::at(std::size_t offset) const {
  if (allocation_) return native::MemoryAddress{allocation_->memory.get(), offset};
  if (const auto* own = std::get_if<native::MemoryAddress>(&base_))
    return native::MemoryAddress{own->memory, own->offset + offset};
  if (const auto* usm = std::get_if<native::UsmAddress>(&base_)) {
    return native::UsmAddress{usm->pointer + offset, usm->kind};
  }
  return native::HostAddress{std::get<native::HostAddress>(base_).pointer + offset};
}

void endpoint::describe(graph::Description& description) const {
  if (!record_) return;
  description.facts.memory = record_->id();
  description.subject = record_->label();
}

graph::Traffic copy_work::traffic() const {
  if (from_.on_device() == to_.on_device()) return graph::Traffic::compute;
  return graph::LaneSet::traffic_for(to_.on_device() ? graph::Traffic::upload : graph::Traffic::download,
                                     from_.box().bytes());
}

bool copy_work::may_block(const native::Stream& stream) const {
  const std::size_t bytes = from_.box().bytes();
  return bytes != 0 && stream.may_block({.from = from_.at(0), .to = to_.at(0), .row_bytes = bytes});
}

bool copy_work::is_brief() const { return from_.box().rows <= 1 && from_.box().bytes() <= 4096; }

void copy_work::enqueue(native::Stream& stream) {
  const std::size_t total = from_.box().bytes();
  for (std::size_t done = 0; done < total;) {
    const cursor from(from_.box(), done);
    const cursor to(to_.box(), done);
    const std::size_t width = std::min(from.left_in_row(), to.left_in_row());
    const std::size_t rows = std::min(from.runs(width), to.runs(width));
    const native::Copy copy{from_.at(from.offset()), to_.at(to.offset()), width, rows,
                            from.pitch(width),       to.pitch(width)};
    if (sluice::Checker* checker = sluice::checker()) checker->check(copy);
    stream.copy(copy);
    done += width * rows;
  }
  // Whoever drops the last reference may reuse the memory.
  if (sluice::Checker* checker = sluice::checker(); checker && owner_) checker->synchronize();
}

void copy_work::describe(graph::Description& description) const {
  device_work::describe(description);
  from_.describe(description);
  to_.describe(description);
  description.facts.bytes = from_.box().bytes();
  description.facts.source = from_.pointer();
  description.facts.destination = to_.pointer();
  description.facts.pageable = from_.is_pageable() || to_.is_pageable();
  description.facts.from = from_.on_device() ? description.facts.device : nullptr;
  description.facts.to = to_.on_device() ? description.facts.device : nullptr;
}

void fill_work::enqueue(native::Stream& stream) {
  // A GPU's driver takes microseconds for each call, so there the first row is copied to the others.
  if (const Box& box = to_.box(); box.rows > 1 && to_.on_device() &&
                                  std::holds_alternative<native::UsmAddress>(to_.at(0)) &&
                                  stream.device().info().type == native::DeviceType::gpu) {
    stream.fill({to_.at(0), box.row_bytes, {pattern_.data(), pattern_.size()}});
    for (std::size_t done = 1; done < box.rows; done *= 2) {
      stream.copy({to_.at(0), to_.at(done * box.row_pitch), box.row_bytes, std::min(done, box.rows - done),
                   box.row_pitch, box.row_pitch});
    }
    return;
  }
  for (const native::ByteRange range : sluice::memory::RangeSet(to_.box())) {
    const native::Fill fill{to_.at(range.begin), range.size(), {pattern_.data(), pattern_.size()}};
    if (sluice::Checker* checker = sluice::checker()) checker->check(fill);
    stream.fill(fill);
  }
}

void fill_work::describe(graph::Description& description) const {
  device_work::describe(description);
  to_.describe(description);
  description.facts.bytes = to_.box().bytes();
}

void prefetch_work::describe(graph::Description& description) const {
  device_work::describe(description);
  description.name = "prefetch";
  description.facts.bytes = bytes_;
  description.facts.to = description.facts.device;
}

}  // namespace sycl::detail
