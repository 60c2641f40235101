#pragma once

#include <optional>
#include <vector>

#include "tools/compiler/passes/ir.hpp"
#include "tools/compiler/passes/vectorizer/lanes.hpp"
#include "tools/compiler/passes/vectorizer/vector_unit.hpp"
#include "tools/compiler/passes/vectorizer/work_item.hpp"

/// The order of the passes that turn a kernel into vector code.
namespace sluice::compiler::vectorizer {

/// Inlines into the entry points and the bodies of their loops over work-items, and simplifies them.
void prepare_kernels(llvm::Module& module, const Functions& entry_points);

/// Makes variants of one prepared entry point. They are left for LLVM's default pipeline to finish.
class KernelLowering {
 public:
  enum class Purpose {
    /// For global ids below 2^31, and rows that fill vectors.
    speed,
    /// For any launch. It has vectors only where sub-groups need them.
    generality,
  };

  struct Variant {
    llvm::Function& function;
    unsigned lanes;
    Layout layout;
  };

  /// `sub_group_size` is absent if the kernel never asks for its sub-group.
  KernelLowering(llvm::Function& entry_point, std::optional<unsigned> sub_group_size);

  /// Why no variant can be made, if so.
  const std::optional<Obstacle>& obstacle() const { return obstacle_; }
  /// Why some work-items run one by one in every variant, if so.
  const std::optional<Obstacle>& one_by_one() const { return one_by_one_; }

  /// Whether a work-group can see what others do while they run, and so could wait for one.
  bool watches_other_groups() const { return watches_other_groups_; }

  Variant make_variant(const VectorUnit& unit, Purpose purpose) const;

 private:
  struct PreparedLoop {
    llvm::CallInst* call;
    llvm::Function* work_item;
    bool has_one_dimension;
    bool takes_vectors;
  };

  Layout layout_of(const PreparedLoop& loop) const;
  unsigned lanes_for(const PreparedLoop& loop, const VectorUnit& unit, Purpose purpose) const;

  llvm::Function& entry_point_;
  std::optional<unsigned> sub_group_size_;
  bool watches_other_groups_;
  std::vector<PreparedLoop> loops_;
  std::optional<Obstacle> obstacle_;
  std::optional<Obstacle> one_by_one_;
};

/// Call it when all variants are made: gives the builtins that are left their meaning for one work-item.
void finish_kernels(llvm::Module& module);

}  // namespace sluice::compiler::vectorizer
