#include "core/pool/free_list.hpp"

#include <algorithm>

#include "support/assert.hpp"

namespace sycl::detail {
namespace {

bool touch(const pool_block& lower, const pool_block& upper) {
  return lower.chunk == upper.chunk && lower.end() == upper.begin;
}

}  // namespace

free_list::parts::iterator free_list::erase(parts::iterator gone) {
  if (!gone->second.pending) idle_bytes_ -= gone->second.block.bytes;
  return parts_.erase(gone);
}

void free_list::add_idle(const pool_block& block) {
  pool_block joined = block;
  auto above = parts_.lower_bound(block.begin);
  SLUICE_ASSERT(above == parts_.end() || above->first != block.begin);
  if (above != parts_.end() && !above->second.pending && touch(joined, above->second.block)) {
    joined.bytes += above->second.block.bytes;
    above = erase(above);
  }
  if (above != parts_.begin()) {
    if (const auto below = std::prev(above); !below->second.pending && touch(below->second.block, joined)) {
      joined = {joined.chunk, below->first, below->second.block.bytes + joined.bytes};
      erase(below);
    }
  }
  parts_.emplace(joined.begin, part{joined, nullptr});
  idle_bytes_ += joined.bytes;
}

void free_list::add_pending(const pool_block& block, const pending_free& by) {
  parts_.emplace(block.begin, part{block, &by});
}

// Blocks are taken from the start of a part, so what is left is one part that ends where the block did.
void free_list::settle(const pool_block& block, const pending_free& by) {
  const auto beyond = parts_.lower_bound(block.end());
  if (beyond == parts_.begin()) return;
  const auto last = std::prev(beyond);
  if (last->second.pending != &by) return;
  const pool_block left = last->second.block;
  erase(last);
  add_idle(left);
}

std::optional<pool_block> free_list::take(std::size_t bytes, const follows& may_reuse,
                                          std::size_t most_parts) {
  pool_block run;
  for (auto next = parts_.begin(); next != parts_.end() && most_parts != 0; ++next, --most_parts) {
    const part last = next->second;
    if (last.pending && !may_reuse(*last.pending)) continue;
    run =
        touch(run, last.block) ? pool_block{run.chunk, run.begin, run.bytes + last.block.bytes} : last.block;
    if (run.bytes < bytes) continue;

    const auto end = std::next(next);
    for (auto taken = parts_.find(run.begin); taken != end;) taken = erase(taken);
    if (const pool_block rest{run.chunk, run.begin + bytes, run.bytes - bytes}; rest.bytes != 0)
      last.pending ? add_pending(rest, *last.pending) : add_idle(rest);
    return pool_block{run.chunk, run.begin, bytes};
  }
  return std::nullopt;
}

bool free_list::take_if_idle(const pool_block& block) {
  const auto found = parts_.find(block.begin);
  if (found == parts_.end() || found->second.pending || found->second.block.bytes != block.bytes)
    return false;
  erase(found);
  return true;
}

}  // namespace sycl::detail
