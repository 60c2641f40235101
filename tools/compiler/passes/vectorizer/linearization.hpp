#pragma once

#include <llvm/ADT/BitVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <optional>
#include <vector>

namespace sluice::compiler::vectorizer {

/// The order in which a vector runs a function's blocks when its lanes may branch apart.
///
/// Blocks are put in a line. Lanes that take an edge wait at its target, and the vector always goes on to the
/// first step at which lanes may be waiting. So a branch on which all lanes agree stays a branch, and the two
/// sides of a divergent one run one after the other. The idea is Moll and Hack's partial control-flow
/// linearization (PLDI 2018).
///
/// The function must be reducible, and its loops in LLVM's simplified form.
class Linearization {
 public:
  using Position = unsigned;

  struct Step {
    /// Null at the end of a loop's body, and in the last step, which ends the function.
    llvm::BasicBlock* block = nullptr;
    /// At the end of a loop's body, which its latch leads to: the position of its header.
    std::optional<Position> repeats = {};
    /// Lanes may come here by different edges, or by one edge at different times.
    bool is_join = false;
    /// An earlier step whose lanes are always exactly those of this one.
    std::optional<Position> same_lanes_as = {};
    /// Where to go on if no lane has come here; nothing if some lane always has.
    std::optional<Position> skips_to = {};
    /// The first later step at which lanes may be waiting while this one runs.
    std::optional<Position> first_waiting = {};
  };

  Linearization(llvm::Function& function, const llvm::DominatorTree& dominators, const llvm::LoopInfo& loops);

  /// Works out the steps again, given the blocks whose branches diverge. They may only grow in number.
  void update(const llvm::SmallPtrSetImpl<const llvm::BasicBlock*>& divergent);

  const std::vector<Step>& steps() const { return steps_; }
  const Step& step_of(const llvm::BasicBlock& block) const { return steps_[positions_.at(&block)]; }
  /// Whether all the lanes that entered the function come to the block together, if any does.
  bool has_all_lanes(const llvm::BasicBlock& block) const;
  /// Where the lanes wait that go from one block to another.
  Position target_of(const llvm::BasicBlock& from, const llvm::BasicBlock& to) const;
  /// Where the vector goes after a step that sent lanes to `target` and no earlier one.
  Position next_after(Position step, Position target) const;
  Position end() const { return static_cast<Position>(steps_.size() - 1); }

 private:
  struct Edge {
    Position source;
    Position target;
  };
  /// What the fixed point knows of a step. Sets of edges are bits in the order of `edges_`.
  struct Flow {
    /// The last step before this one that all its lanes have come through together.
    Position origin = 0;
    /// Lanes that left `origin` and wait elsewhere did so at a position below this.
    Position horizon = 0;
    llvm::SmallVector<unsigned, 2> outgoing = {};
    /// The edges on which lanes may be waiting when the vector comes here.
    llvm::BitVector arriving = {};
    bool may_be_empty = false;
  };

  void put_in_line(llvm::Function& function, const llvm::DominatorTree& dominators);
  void list_edges();
  bool visit(Position position, bool diverges);
  bool flow(const llvm::BitVector& waiting, llvm::ArrayRef<unsigned> taken);

  const llvm::LoopInfo& loops_;
  std::vector<Step> steps_;
  std::vector<Flow> flows_;
  /// Sorted by target.
  std::vector<Edge> edges_;
  llvm::DenseMap<const llvm::BasicBlock*, Position> positions_;
  llvm::DenseMap<const llvm::Loop*, Position> loop_ends_;
};

}  // namespace sluice::compiler::vectorizer
