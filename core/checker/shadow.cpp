#include "core/checker/shadow.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "core/checker/lock.hpp"
#include "core/checker/verdict.hpp"

namespace sluice::check {
namespace {

constexpr std::size_t smallest_mapping = 64 << 10;

}  // namespace

Shadow::Block::Block(std::size_t bytes) : data_(nullptr), bytes_(bytes) {
  if (bytes >= smallest_mapping) {
    data_ = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data_ != MAP_FAILED) return;
  } else if (posix_memalign(&data_, Chunk::alignment, bytes) == 0) {
    std::memset(data_, 0, bytes);
    return;
  }
  give_up("there is no memory left for the checker's shadow; check a smaller problem");
}

Shadow::Block::~Block() {
  if (bytes_ >= smallest_mapping) {
    munmap(data_, bytes_);
  } else {
    std::free(data_);
  }
}

Shadow::Shadow(std::size_t bytes, Mark write)
    : bytes_(bytes),
      first_write_(write),
      chunks_(std::make_unique<std::atomic<Chunk>[]>((bytes + Chunk::bytes - 1) / Chunk::bytes)) {}

Chunk Shadow::refine(std::size_t index, int cell_bits) {
  const Lock lock;
  const Chunk coarse = chunks_[index];
  if (coarse && coarse.cell_bits() <= cell_bits) return coarse;
  const std::size_t count = count_of(index, cell_bits);
  blocks_.push_back(std::make_unique<Block>(count * (sizeof(Cell) + sizeof(SharedWord))));
  const Chunk fine(static_cast<Cell*>(blocks_.back()->data()), cell_bits);
  for (std::size_t cell = 0; cell != count; ++cell) {
    if (!coarse) {
      fine.cells()[cell].write.set(first_write_);
      continue;
    }
    const std::size_t source = cell >> (coarse.cell_bits() - cell_bits);
    const Mark read = coarse.cells()[source].read;
    fine.cells()[cell].write.set(coarse.cells()[source].write);
    fine.cells()[cell].read.set(read);
    if ((read & more_bit) != 0) lists_of(fine, index)[cell].set(lists_of(coarse, index)[source]);
  }
  chunks_[index] = fine;
  return fine;
}

void Shadow::forget(Range offsets) {
  for_each(offsets, [](Cell& cell, SharedWord&, Range) {
    cell.write.set(0);
    cell.read.set(0);
  });
}

}  // namespace sluice::check
