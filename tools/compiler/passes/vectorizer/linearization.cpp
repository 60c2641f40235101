#include "tools/compiler/passes/vectorizer/linearization.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

#include <algorithm>
#include <utility>

namespace sluice::compiler::vectorizer {

using namespace llvm;

Linearization::Linearization(Function& function, const DominatorTree& dominators, const LoopInfo& loops)
    : loops_(loops) {
  put_in_line(function, dominators);
  list_edges();
}

/// A block is followed at once by those that it dominates, which keeps every value available where it is
/// used. The exception is that a loop's blocks come before any that it exits to.
void Linearization::put_in_line(Function& function, const DominatorTree& dominators) {
  DenseMap<const BasicBlock*, SmallVector<BasicBlock*, 2>> after_block;
  DenseMap<const Loop*, SmallVector<BasicBlock*, 2>> after_loop;
  const ReversePostOrderTraversal order(&function);
  for (BasicBlock* block : drop_begin(order)) {
    const BasicBlock* dominator = dominators[block]->getIDom()->getBlock();
    const Loop* left = nullptr;
    for (const Loop* loop = loops_[dominator]; loop && !loop->contains(block); loop = loop->getParentLoop())
      left = loop;
    (left ? after_loop[left] : after_block[dominator]).push_back(block);
  }

  const auto append = [&](const Step& step, Position origin) {
    const auto position = static_cast<Position>(steps_.size());
    steps_.push_back(step);
    flows_.push_back({origin, position});
    return position;
  };
  const auto place = [&](const auto& self, BasicBlock* block, Position origin) -> void {
    const Position position = positions_[block] = append({block}, origin);
    for (BasicBlock* dominated : after_block.lookup(block)) self(self, dominated, position);
    if (!loops_.isLoopHeader(block)) return;
    const Loop* loop = loops_[block];
    flows_[position].horizon = loop_ends_[loop] = append({.repeats = position}, position);
    for (BasicBlock* following : after_loop.lookup(loop)) self(self, following, origin);
  };
  place(place, &function.getEntryBlock(), 0);
  append({}, 0);
}

void Linearization::list_edges() {
  for (Position position = 0; position != end(); ++position) {
    const Step& step = steps_[position];
    if (step.repeats) {
      edges_.push_back({position, *step.repeats});
    } else if (isa<ReturnInst>(step.block->getTerminator())) {
      edges_.push_back({position, end()});
    } else {
      for (const BasicBlock* successor : successors(step.block))
        edges_.push_back({position, target_of(*step.block, *successor)});
    }
  }
  std::ranges::stable_sort(edges_, {}, &Edge::target);
  for (unsigned edge = 0; edge != edges_.size(); ++edge) flows_[edges_[edge].source].outgoing.push_back(edge);
  for (Flow& flow : flows_) flow.arriving.resize(edges_.size());
}

bool Linearization::has_all_lanes(const BasicBlock& block) const {
  std::optional<Position> position = positions_.at(&block);
  while (position && *position != 0) position = steps_[*position].same_lanes_as;
  return position.has_value();
}

Linearization::Position Linearization::target_of(const BasicBlock& from, const BasicBlock& to) const {
  const bool goes_back = loops_.isLoopHeader(&to) && loops_[&to]->contains(&from);
  return goes_back ? loop_ends_.at(loops_[&to]) : positions_.at(&to);
}

Linearization::Position Linearization::next_after(Position step, Position target) const {
  return std::min(target, steps_[step].first_waiting.value_or(target));
}

void Linearization::update(const SmallPtrSetImpl<const BasicBlock*>& divergent) {
  for (bool changed = true; changed;) {
    changed = false;
    for (Position position = 0; position != end(); ++position)
      changed |= visit(position, divergent.contains(steps_[position].block));
  }
}

/// Returns whether a step that has been visited before needs another visit.
bool Linearization::visit(Position position, bool diverges) {
  const Flow& own = flows_[position];
  Step& step = steps_[position];
  BitVector waiting = own.arriving;
  bool has_all_lanes = true;
  for (const unsigned index : own.arriving.set_bits()) {
    const Edge& edge = edges_[index];
    if (edge.target == position) {
      waiting.reset(index);
    } else if (own.origin <= edge.source && edge.source < own.horizon) {
      has_all_lanes = false;
    }
  }
  if (waiting.any()) step.first_waiting = edges_[waiting.find_first()].target;
  step.same_lanes_as = has_all_lanes && position != 0 ? std::optional(own.origin) : std::nullopt;

  bool changed = false;
  if (own.may_be_empty && !has_all_lanes) {
    step.skips_to = step.first_waiting;
    changed |= flow(waiting, {});
  }
  if (diverges) {
    changed |= flow(waiting, own.outgoing);
  } else {
    for (const unsigned edge : own.outgoing) changed |= flow(waiting, edge);
  }
  return changed && step.repeats;
}

/// The vector leaves a step, with lanes on some of the `taken` edges. Returns whether that is news.
bool Linearization::flow(const BitVector& waiting, ArrayRef<unsigned> taken) {
  BitVector all = waiting;
  for (const unsigned edge : taken) {
    const Position target = edges_[edge].target;
    steps_[target].is_join |=
        any_of(all.set_bits(), [&](unsigned other) { return edges_[other].target == target; });
    all.set(edge);
  }
  const Position next = edges_[all.find_first()].target;
  Flow& there = flows_[next];
  there.may_be_empty |= taken.size() != 1 || edges_[taken.front()].target != next;
  const bool is_news = all.test(there.arriving);
  there.arriving |= all;
  return is_news;
}

}  // namespace sluice::compiler::vectorizer
