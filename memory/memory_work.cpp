#include "memory/memory_work.hpp"

#include "graph/wait.hpp"

namespace sluice::memory {

void MemoryWork::describe(graph::Description& description) const {
  description.facts.device = allocation_.place();
  description.facts.memory = record_.id();
  description.facts.bytes = record_.bytes();
  description.subject = record_.label();
  description.memory_name = record_.name();
}

bool AllocateWork::find_room() {
  if (allocation_.site->budget().evict_one_idle()) return true;
  if (making_room_.empty()) return false;
  graph::wait_quietly(*making_room_.front());
  making_room_.erase(making_room_.begin());
  return true;
}

void AllocateWork::run(backend::Stream*) {
  for (const graph::NodeRef& command : making_room_) {
    if (!command->is_held_up()) graph::wait_quietly(*command);
  }
  ++allocation_.generation;
  Site* site = allocation_.site.get();
  while (site && !allocation_.memory) {
    try {
      allocation_.memory = record_.image() ? site->context().allocate_image(site->device(), *record_.image())
                                           : site->context().allocate(site->device(), record_.bytes());
    } catch (const backend::Error& error) {
      // The budget cannot see other processes, nor the application's native allocations.
      if (error.fault() != backend::Fault::out_of_memory || !find_room()) throw;
    }
  }
}

void LinkWork::run(backend::Stream*) {
  Site& site = *allocation_.site;
  allocation_.memory = site.context().link(site.device(), record_.host_data(), record_.bytes());
}

backend::Copy TransferWork::copy_of(const Box& box) const {
  const backend::Address host = backend::HostAddress{record_.host_data() + box.offset};
  const backend::Address device = backend::MemoryAddress{allocation_.memory.get(), box.offset};
  return {.from = to_host() ? device : host,
          .to = to_host() ? host : device,
          .row_bytes = box.row_bytes,
          .rows = box.rows,
          .from_pitch = box.row_pitch,
          .to_pitch = box.row_pitch};
}

void TransferWork::run(backend::Stream* stream) {
  backend::Memory& memory = *allocation_.memory;
  if (change_.kind == Change::Kind::map) {
    for (const ByteRange range : change_.ranges) stream->map(memory, range);
  } else if (change_.kind == Change::Kind::unmap) {
    for (const ByteRange range : change_.ranges) stream->unmap(memory, range);
  } else if (!record_.image()) {
    for (const Box& box : change_.ranges.boxes()) stream->copy(copy_of(box));
  } else if (to_host()) {
    stream->read_image(memory, record_.host_data());
  } else {
    stream->write_image(memory, record_.host_data());
  }
}

bool TransferWork::may_block(const backend::Stream& stream) const {
  if (change_.kind != Change::Kind::copy_in) return false;
  return record_.image() || stream.may_block(copy_of(Box::of(change_.ranges.bounds())));
}

void TransferWork::describe(graph::Description& description) const {
  MemoryWork::describe(description);
  description.facts.bytes = change_.ranges.bytes();
  (to_host() ? description.facts.from : description.facts.to) = allocation_.place();
  description.facts.access = cause_;
}

void PeerCopyWork::run(backend::Stream* stream) {
  for (const Box& box : ranges_.boxes()) {
    stream->copy({.from = backend::MemoryAddress{source_.memory.get(), box.offset},
                  .to = backend::MemoryAddress{allocation_.memory.get(), box.offset},
                  .row_bytes = box.row_bytes,
                  .rows = box.rows,
                  .from_pitch = box.row_pitch,
                  .to_pitch = box.row_pitch});
  }
}

void PeerCopyWork::describe(graph::Description& description) const {
  MemoryWork::describe(description);
  description.facts.bytes = ranges_.bytes();
  description.facts.from = source_.place();
  description.facts.to = allocation_.place();
  description.facts.access = cause_;
}

void RetireWork::run(backend::Stream*) {
  if (graph::Observer* observer = graph::observer()) observer->memory_destroyed(record_.id());
  if (graph::Checker* checker = graph::checker()) checker->memory_destroyed(record_.id());
}

}  // namespace sluice::memory
